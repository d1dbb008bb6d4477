#include "engine/symbols/source_lines.h"

#include "engine/base/text.h"
#include "engine/os/files.h"
#include "engine/os/streams.h"

#include <sstream>

namespace fragscope {

Result<std::vector<SourceLine>> sourceAround(const Frame& frame, std::size_t context) {
    constexpr Bytes longestFile = 32 * mebibyte;
    constexpr std::size_t longestLine = 400;
    if (frame.file.empty() || frame.line == 0) {
        return fail(Cause::NotFound, "This frame has no source line.", "Build with -g, or give --symbols.");
    }
    const ByteSource file = isLocalPath(frame.file) ? bytesOfFile(pathFromUtf8(validUtf8(frame.file))) : ByteSource();
    if (file.size == 0) {
        return fail(Cause::NotFound, frame.file + " is not on this machine.");
    }
    std::istringstream text(file.read(0, longestFile));
    std::vector<SourceLine> lines;
    for (SourceLine line{1}; line.number <= frame.line + context && std::getline(text, line.text); ++line.number) {
        if (line.number + context >= frame.line) {
            const std::string_view kept = std::string_view(line.text).substr(0, line.text.find('\r'));
            lines.push_back({line.number, replaced(replaced(kept.substr(0, longestLine), "\t", "    "), "\ufeff", "")});
        }
    }
    if (lines.empty() || lines.back().number < frame.line) {
        return fail(Cause::NotFound, frame.file + " has changed since it was compiled: it is too short.");
    }
    return lines;
}

} // namespace fragscope
