#include "engine/symbols/build_ids.h"

#include "engine/base/byte_view.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

constexpr Bytes headersSize = 4 * kibibyte;
constexpr std::size_t longestId = 64;

/// Fields past the end of the bytes are 0.
struct Fields {
    std::string bytes;

    std::uint64_t at(std::size_t offset, std::size_t width) const {
        return littleEndianAt(bytes, offset, width).value_or(0);
    }
};

std::string inHex(std::string_view bytes) {
    std::string text;
    for (const char byte : bytes.substr(0, longestId)) {
        text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    }
    return text;
}

std::string buildIdAmong(const Fields& notes, Bytes alignment) {
    constexpr std::uint64_t buildIdNote = 3;
    for (Bytes at = 0; at + 16 <= notes.bytes.size();) {
        const Bytes content = alignUp(at + 12 + notes.at(at, 4), alignment);
        const Bytes size = notes.at(at + 4, 4);
        if (notes.at(at + 8, 4) == buildIdNote && notes.bytes.compare(at + 12, 3, "GNU") == 0 &&
            content + size <= notes.bytes.size()) {
            return inHex(std::string_view(notes.bytes).substr(content, size));
        }
        at = alignUp(content + size, alignment);
    }
    return {};
}

/// Where the byte at `offset` from a loaded image's base is in its file.
Bytes placeInFile(const Fields& headers, Bytes signature, Bytes offset) {
    constexpr Bytes entrySize = 40;
    Bytes entry = signature + 24 + headers.at(signature + 20, 2);
    for (auto left = headers.at(signature + 6, 2); left > 0 && entry < headers.bytes.size();
         --left, entry += entrySize) {
        if (const Bytes start = headers.at(entry + 12, 4); offset - start < headers.at(entry + 16, 4)) {
            return headers.at(entry + 20, 4) + (offset - start);
        }
    }
    return offset;
}

} // namespace

std::string elfBuildId(const ByteSource& file) {
    constexpr std::uint64_t noteSegment = 4;
    const Fields headers{file.read(0, headersSize)};
    if (!headers.bytes.starts_with("\177ELF") || headers.at(5, 1) != 1) {
        return {};
    }
    const Bytes word = headers.at(4, 1) == 1 ? 4 : 8;
    const Bytes entrySize = word == 8 ? 56 : 32;
    Bytes entry = headers.at(24 + word, word);
    for (auto left = headers.at(32 + 3 * word, 2); left > 0 && entry < headers.bytes.size();
         --left, entry += entrySize) {
        if (headers.at(entry, 4) == noteSegment) {
            const Fields notes{
                file.read(headers.at(entry + word, word), std::min(headers.at(entry + 4 * word, word), headersSize))};
            if (std::string id = buildIdAmong(notes, headers.at(entry + entrySize - word, word) == 8 ? 8 : 4);
                !id.empty()) {
                return id;
            }
        }
    }
    return {};
}

std::string pdbSignature(const ByteSource& file) {
    constexpr std::uint64_t magic64 = 0x20b;
    constexpr std::uint64_t codeView = 2;
    constexpr Bytes entrySize = 28;
    constexpr Bytes recordSize = 24;
    const Fields headers{file.read(0, headersSize)};
    if (!headers.bytes.starts_with("MZ")) {
        return {};
    }
    const Bytes signature = headers.at(0x3c, 4);
    // The debug directory is the seventh in the table at the end of the optional header.
    const Bytes directory = signature + 24 + (headers.at(signature + 24, 2) == magic64 ? 112 : 96) + 48;
    const Bytes offset = headers.at(directory, 4);
    const Fields entries{
        file.read(placeInFile(headers, signature, offset), std::min(headers.at(directory + 4, 4), headersSize))};
    for (Bytes at = 0; at < entries.bytes.size(); at += entrySize) {
        if (entries.at(at + 12, 4) == codeView) {
            return idInCodeView(file.read(entries.at(at + 24, 4), recordSize));
        }
    }
    return {};
}

std::string idInCodeView(std::string_view record) {
    if (record.starts_with("LEpB")) {
        return inHex(record.substr(4));
    }
    if (!record.starts_with("RSDS") || record.size() < 24) {
        return {};
    }
    // The first three parts of a GUID are numbers, and the rest is bytes.
    const Fields fields{std::string(record)};
    std::string id = fmt::format("{:08X}{:04X}{:04X}", fields.at(4, 4), fields.at(8, 2), fields.at(10, 2));
    for (std::size_t at = 12; at < 20; ++at) {
        id += fmt::format("{:02X}", fields.at(at, 1));
    }
    return id + fmt::format("{:X}", fields.at(20, 4));
}

ByteSource loadedImage(const ProcessMemory& memory, Range module) {
    return {module.size(), [&memory, module](Bytes offset, std::size_t count) {
                return memory.readWhilePresent({module.start + offset, module.start + offset + count});
            }};
}

} // namespace fragscope
