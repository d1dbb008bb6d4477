#pragma once

#include "engine/report/table/table.h"

#include <deque>

namespace fragscope {

/// SQL's values in a fifth of the room that a vector of Cells takes. It never copies itself to grow.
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

    /// For each cell its tag and its value, or nothing for a null.
    std::deque<char> bytes_;
    std::deque<std::uint32_t> ends_;
};

} // namespace fragscope
