// The TypeScript of Debian 12 is older than this part of the browser.
declare class DecompressionStream extends TransformStream<Uint8Array, Uint8Array> {
    constructor(format: "gzip");
}
