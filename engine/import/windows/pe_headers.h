#pragma once

#include "engine/base/range.h"

#include <optional>
#include <string>

namespace fragscope {

struct PeSection {
    std::string name;
    /// From the image's base.
    Bytes offset = 0;
};

/// What the headers of a Windows program or DLL say about where it goes.
struct PeHeaders {
    Address preferredBase = 0;
    /// It asks for a random base, and has the relocations to get one.
    bool aslr = false;
    bool largeAddressAware = false;
    /// By offset. Each reaches to the next.
    std::vector<PeSection> sections;
    int bits = 32;
};

/// Enough for the headers of any real image.
constexpr std::size_t peHeadersSize = 8 * kibibyte;

/// From the start of the file, or of the image in memory. Nothing if it is no PE image.
std::optional<PeHeaders> readPeHeaders(std::string_view bytes);

} // namespace fragscope
