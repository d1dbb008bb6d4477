// Draws the maps of a report. Every name and figure comes ready-made from the engine, and is shown only as text.
"use strict";

/**
 * One side of a map, with an entry for each tile in every array. The last four are indexes into Tiles.texts.
 * @typedef {{starts: string[], widths: number[], percents: number[], pale: boolean[],
 *            colours: number[], rests: number[], names: number[], figures: number[]}} Side
 * @typedef {{maps: Record<string, Side[]>, texts: string[]}} Tiles
 * @typedef {{side: Side, edges: number[], canvas: HTMLCanvasElement}} Pane
 */

const rowHeight = 16;
const narrowestTile = 1.5;
const narrowestLabel = 40;
const deepestZoom = 1e6;

/** @returns {Promise<Tiles>} */
function unpackTiles() {
    const packed = /** @type {HTMLElement} */ (document.getElementById("tiles")).textContent || "";
    const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
    const stream = /** @type {ReadableStream<Uint8Array>} */ (new Response(bytes).body);
    return new Response(stream.pipeThrough(new DecompressionStream("gzip"))).json();
}

/**
 * The tile that holds a position, or the number of tiles for a position past them.
 * @param {number[]} edges
 * @param {number} position
 */
function tileAt(edges, position) {
    let low = 0;
    for (let high = edges.length - 1; low < high;) {
        const middle = (low + high + 1) >> 1;
        [low, high] = edges[middle] <= position ? [middle, high] : [low, middle - 1];
    }
    return low;
}

/** @param {string} colour "#rrggbb" */
function isLight(colour) {
    const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
    return 0.299 * red + 0.587 * green + 0.114 * blue > 135;
}

/** The tiles lie on one line, which is cut into rows. The sides of a comparison show the same stretch of it. */
class TileMap {
    /**
     * @param {HTMLElement} element
     * @param {Side[]} sides
     * @param {string[]} texts
     */
    constructor(element, sides, texts) {
        this.texts = texts;
        this.readout = /** @type {HTMLElement} */ (element.querySelector("output"));
        /** @type {Pane[]} */
        this.panes = [...element.querySelectorAll("canvas")].map((canvas, index) => {
            const edges = [0];
            sides[index].widths.forEach((width) => edges.push(edges[edges.length - 1] + width));
            return {side: sides[index], edges, canvas};
        });
        this.length = Math.max(1, ...this.panes.map((pane) => pane.edges[pane.edges.length - 1]));
        this.origin = 0;
        this.span = this.length;
        /** @type {{pane: Pane, position: number} | null} */
        this.cursor = null;
        this.isDue = false;
        this.panes.forEach((pane) => this.listenTo(pane));
        element.querySelectorAll("button").forEach((button) => button.addEventListener("click", () => {
            this.zoom(Number(button.dataset.zoom), this.cursor ? this.cursor.position : this.origin + this.span / 2);
        }));
        new ResizeObserver(() => this.draw()).observe(element);
        matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
        matchMedia("print").addEventListener("change", () => this.draw());
        this.draw();
    }

    /** @param {Pane} pane */
    listenTo(pane) {
        const canvas = pane.canvas;
        /** @type {number | null} */
        let held = null;
        canvas.addEventListener("pointerdown", (event) => {
            held = this.positionOf(canvas, event);
            this.pointAt(pane, held);
        });
        canvas.addEventListener("pointermove", (event) => {
            if (held !== null && event.buttons !== 0) {
                this.show(this.origin + held - this.positionOf(canvas, event), this.span);
            } else {
                held = null;
                this.pointAt(pane, this.positionOf(canvas, event));
            }
        });
        canvas.addEventListener("dblclick", (event) => this.zoom(4, this.positionOf(canvas, event)));
        // A plain wheel scrolls the page. A pinch on a touchpad arrives with Ctrl.
        canvas.addEventListener("wheel", (event) => {
            if (event.ctrlKey) {
                event.preventDefault();
                this.zoom(2 ** Math.max(-1, Math.min(1, -event.deltaY / 100)), this.positionOf(canvas, event));
            }
        }, {passive: false});
        canvas.addEventListener("keydown", (event) => this.takeKey(pane, event));
    }

    /**
     * @param {Pane} pane
     * @param {KeyboardEvent} event
     */
    takeKey(pane, event) {
        const position = this.cursor ? this.cursor.position : this.origin;
        const step = {ArrowLeft: -1, ArrowRight: 1}[event.key];
        const factor = {"+": 2, "-": 0.5, "0": 0}[event.key];
        if (event.ctrlKey || event.metaKey || event.altKey) {
            return;
        }
        if (step !== undefined) {
            const tile = Math.max(0, Math.min(pane.edges.length - 2, tileAt(pane.edges, position) + step));
            const middle = (pane.edges[tile] + pane.edges[tile + 1]) / 2;
            this.show(Math.min(middle, Math.max(this.origin, middle - this.span)), this.span);
            this.pointAt(pane, middle);
            event.preventDefault();
        } else if (factor !== undefined) {
            this.zoom(factor, position);
        }
    }

    /** @param {HTMLCanvasElement} canvas */
    static rowsOf(canvas) {
        return Math.max(1, Math.floor(canvas.clientHeight / rowHeight));
    }

    /**
     * @param {HTMLCanvasElement} canvas
     * @param {MouseEvent} event
     */
    positionOf(canvas, event) {
        const box = canvas.getBoundingClientRect();
        const row = Math.floor((event.clientY - box.top) / rowHeight);
        return this.origin + this.span * (row + (event.clientX - box.left) / box.width) / TileMap.rowsOf(canvas);
    }

    /**
     * @param {number} factor
     * @param {number} anchor The position that stays where it is on the screen.
     */
    zoom(factor, anchor) {
        const span = Math.max(this.length / deepestZoom, Math.min(this.length, this.span / factor));
        this.show(anchor - (anchor - this.origin) * span / this.span, span);
    }

    /**
     * @param {number} origin
     * @param {number} span
     */
    show(origin, span) {
        this.origin = Math.max(0, Math.min(this.length - span, origin));
        this.span = span;
        this.drawSoon();
    }

    /**
     * @param {Pane} pane
     * @param {number} position
     */
    pointAt(pane, position) {
        const tile = tileAt(pane.edges, position);
        if (tile < pane.side.widths.length) {
            const name = document.createElement("b");
            name.textContent = this.texts[pane.side.names[tile]];
            this.readout.replaceChildren(name, ` at ${pane.side.starts[tile]} · ${this.texts[pane.side.figures[tile]]}`);
            this.cursor = {pane, position};
            this.drawSoon();
        }
    }

    drawSoon() {
        if (!this.isDue) {
            this.isDue = true;
            requestAnimationFrame(() => this.draw());
        }
    }

    draw() {
        this.isDue = false;
        this.panes.forEach((pane) => new PanePainter(this, pane).paint());
    }
}

/** Paints one side of a map once. */
class PanePainter {
    /**
     * @param {TileMap} map
     * @param {Pane} pane
     */
    constructor(map, pane) {
        this.map = map;
        this.pane = pane;
        this.width = pane.canvas.clientWidth;
        this.length = this.width * TileMap.rowsOf(pane.canvas);
        this.style = getComputedStyle(pane.canvas);
        /** @type {Map<string, string>} */
        this.colours = new Map();
        this.lastLabel = "";
        pane.canvas.width = this.width * devicePixelRatio;
        pane.canvas.height = pane.canvas.clientHeight * devicePixelRatio;
        this.context = /** @type {CanvasRenderingContext2D} */ (pane.canvas.getContext("2d"));
        this.context.scale(devicePixelRatio, devicePixelRatio);
        this.context.font = `11px ${this.style.fontFamily}`;
        this.context.textAlign = "center";
    }

    /** @param {string} name */
    colourNamed(name) {
        const colour = this.colours.get(name) || this.style.getPropertyValue("--" + name.replace(" ", "-")).trim();
        this.colours.set(name, colour);
        return colour;
    }

    /**
     * The parts of a tile on each row, as [x, y, width].
     * @param {number} tile
     */
    piecesOf(tile) {
        const [start, end] = [tile, tile + 1].map((edge) => {
            return Math.round((this.pane.edges[edge] - this.map.origin) * this.length / this.map.span);
        });
        const last = Math.min(this.length, Math.max(end, start + narrowestTile));
        const pieces = [];
        for (let at = Math.max(0, start); at < last; at += this.width - at % this.width) {
            const x = at % this.width;
            pieces.push([x, Math.floor(at / this.width) * rowHeight, Math.min(last - at, this.width - x)]);
        }
        return pieces;
    }

    paint() {
        const {map, pane: {edges, side}} = this;
        const first = tileAt(edges, map.origin);
        const end = Math.min(side.widths.length, tileAt(edges, map.origin + map.span) + 1);
        // Used tiles go on top of free ones, so that the smallest still shows.
        for (const paintsFree of this.width > 0 ? [true, false] : []) {
            for (let tile = first; tile < end; ++tile) {
                if ((map.texts[side.colours[tile]] === "free") === paintsFree) {
                    this.paintTile(tile);
                }
            }
        }
        if (map.cursor && map.cursor.pane === this.pane) {
            this.context.globalAlpha = 1;
            this.context.strokeStyle = this.colourNamed("ink");
            this.piecesOf(tileAt(edges, map.cursor.position))
                .forEach(([x, y, width]) => this.context.strokeRect(x + 0.5, y + 0.5, width - 1, rowHeight - 2));
        }
    }

    /** @param {number} tile */
    paintTile(tile) {
        const {context, map: {texts}, pane: {side}} = this;
        const pieces = this.piecesOf(tile);
        const colour = this.colourNamed(texts[side.colours[tile]]);
        const filled = Math.ceil((rowHeight - 1) * side.percents[tile] / 100);
        const endsAName = side.names[tile] !== side.names[tile + 1];
        context.globalAlpha = side.pale[tile] ? 0.35 : 1;
        for (const [x, y, width] of pieces) {
            const drawn = endsAName && width > narrowestLabel / 4 && x + width < this.width ? width - 1 : width;
            context.fillStyle = this.colourNamed(texts[side.rests[tile]]);
            context.fillRect(x, y, drawn, rowHeight - 1 - filled);
            context.fillStyle = colour;
            context.fillRect(x, y + rowHeight - 1 - filled, drawn, filled);
        }
        const [x, y, width] =
            pieces.length > 2 ? pieces[pieces.length >> 1] : pieces.sort((a, b) => b[2] - a[2])[0] || [];
        const name = texts[side.names[tile]];
        const isNew = name !== this.lastLabel && side.percents[tile] === 100;
        if (isNew && width >= narrowestLabel && context.measureText(name).width < width - 6) {
            this.lastLabel = name;
            context.globalAlpha = 1;
            context.fillStyle = isLight(side.pale[tile] ? this.colourNamed("free") : colour) ? "#171c24" : "#ffffff";
            context.fillText(name, x + width / 2, y + rowHeight - 5);
        }
    }
}

for (const heading of document.querySelectorAll("section > h2")) {
    const link = document.createElement("a");
    link.href = "#" + /** @type {HTMLElement} */ (heading.parentElement).id;
    link.textContent = heading.textContent;
    /** @type {HTMLElement} */ (document.querySelector("nav")).append(link);
}

unpackTiles().then(({maps, texts}) => {
    for (const element of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".map"))) {
        new TileMap(element, maps[element.dataset.map || ""], texts);
    }
    document.dispatchEvent(new Event("mapsdrawn"));
});
