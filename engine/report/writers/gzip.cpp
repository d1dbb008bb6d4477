#include "engine/report/writers/gzip.h"

#include <zlib.h>

#include <new>

namespace fragscope {

std::string gzipped(std::string bytes) {
    constexpr int asGzip = 16;
    std::string comment = "fragscope";
    gz_header header{.comment = reinterpret_cast<Bytef*>(comment.data())};
    z_stream stream{};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + asGzip, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
        throw std::bad_alloc();
    }
    ::deflateSetHeader(&stream, &header);
    std::string packed(::deflateBound(&stream, static_cast<uInt>(bytes.size())), '\0');
    stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    ::deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    ::deflateEnd(&stream);
    return packed;
}

} // namespace fragscope
