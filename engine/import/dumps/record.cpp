#include "engine/import/dumps/record.h"

#include "engine/base/units.h"
#include "engine/import/import.h"
#include "engine/import/reading/refusal.h"

#include <fmt/format.h>

namespace fragscope::formats {

std::uint64_t Record::number(Bytes offset, std::size_t width) const {
    if (offset > size() || width > size() - offset) {
        throw Refusal(
            fmt::format("{} ends after {}, before its field at {}", what_, formatCount(size(), "byte"), offset));
    }
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < width; ++i) {
        value =
            value << 8 | static_cast<unsigned char>(bytes_[offset + (order_ == std::endian::big ? i : width - 1 - i)]);
    }
    return value;
}

std::string_view Record::text(Bytes offset, std::size_t longest) const {
    const std::string_view field = std::string_view(bytes_).substr(std::min(offset, size()), longest);
    return field.substr(0, field.find('\0'));
}

void Record::requireEntries(Bytes offset, std::uint64_t count, Bytes entrySize) const {
    if (offset > size() || count > (size() - offset) / entrySize) {
        throw Refusal(
            fmt::format("{} claims {} entries, which do not fit in its {}", what_, count, formatCount(size(), "byte")));
    }
    requireFew(count, what_);
}

Record readExactly(const ByteSource& file, Bytes offset, Bytes size, std::string_view what, std::endian order) {
    if (offset > file.size || size > file.size - offset) {
        throw Refusal(fmt::format("{} takes {} at offset {}, but the file ends at {}", what, formatCount(size, "byte"),
                                  offset, file.size),
                      "The file is cut short or damaged. Copy or download it again.");
    }
    if (size > largestText) {
        throw Refusal(fmt::format("{} takes {}, and the limit is {}", what, formatSize(size), formatSize(largestText)));
    }
    std::string bytes = file.read(offset, size);
    if (bytes.size() != size) {
        throw Refusal(fmt::format("reading {} failed at offset {}", what, offset + bytes.size()));
    }
    return {std::move(bytes), what, order};
}

void requireFew(std::uint64_t count, std::string_view what) {
    if (count > mostRows) {
        throw Refusal(fmt::format("{} has more than {} entries, which is the limit", what, formatCount(mostRows)));
    }
}

} // namespace fragscope::formats
