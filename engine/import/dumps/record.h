#pragma once

#include "engine/base/byte_source.h"

#include <bit>

namespace fragscope::formats {

/// Bytes of a dump, read as fields. Reading a field that is out of bounds throws a Refusal that names the record.
class Record {
public:
    /// `what` names the record in messages. It must be a literal, such as "the module list".
    Record(std::string bytes, std::string_view what, std::endian order = std::endian::little)
        : bytes_(std::move(bytes)), what_(what), order_(order) {}

    std::uint64_t number(Bytes offset, std::size_t width) const;
    std::uint32_t u32(Bytes offset) const { return static_cast<std::uint32_t>(number(offset, 4)); }
    std::uint64_t u64(Bytes offset) const { return number(offset, 8); }
    /// The text from `offset` up to the first NUL, at most `longest` bytes.
    std::string_view text(Bytes offset, std::size_t longest = std::string_view::npos) const;

    /// Throws unless the record holds `count` entries from `offset` on.
    void requireEntries(Bytes offset, std::uint64_t count, Bytes entrySize) const;

    Bytes size() const { return bytes_.size(); }
    std::string takeBytes() && { return std::move(bytes_); }

private:
    std::string bytes_;
    std::string_view what_;
    std::endian order_;
};

/// Checks that the bytes lie inside the file, and that `size` is within a limit, before it allocates anything.
Record readExactly(const ByteSource& file, Bytes offset, Bytes size, std::string_view what,
                   std::endian order = std::endian::little);

/// Throws if `count` exceeds mostRows, which no real list does. `what` names the list in the message.
void requireFew(std::uint64_t count, std::string_view what);

} // namespace fragscope::formats
