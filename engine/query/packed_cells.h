#pragma once

#include "engine/report/table/table.h"

#include <deque>

namespace fragscope {

/// Stores SQL values in a fifth of the memory that a vector of Cells takes. Growing never copies the contents.
class PackedCells {
public:
    static constexpr Bytes capacity = 4 * gibibyte - 32 * mebibyte;

    void add(const Cell& cell);

    std::size_t size() const { return ends_.size(); }
    Cell operator[](std::size_t index) const;
    Bytes memoryUsed() const;

private:
    enum class Tag : std::uint8_t { Integer, Real, Text };

    void append(Tag tag, std::string_view bytes);

    /// Each cell's tag, followed by its value. A null takes no bytes.
    std::deque<char> bytes_;
    std::deque<std::uint32_t> ends_;
};

} // namespace fragscope
