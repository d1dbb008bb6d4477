#include "engine/query/packed_cells.h"

#include <array>
#include <bit>

namespace fragscope {
namespace {

using Word = std::array<char, 8>;

/// Drops the trailing zero bytes, since most numbers are small. operator[] restores them.
std::string_view withoutLastZeros(const Word& word) {
    const std::string_view bytes(word.data(), word.size());
    return bytes.substr(0, bytes.find_last_not_of('\0') + 1);
}

} // namespace

void PackedCells::add(const Cell& cell) {
    if (const std::string* const text = cell.text()) {
        append(Tag::Text, *text);
    } else if (const std::int64_t* const integer = cell.integer()) {
        append(Tag::Integer, withoutLastZeros(std::bit_cast<Word>(*integer)));
    } else if (const double* const real = std::get_if<double>(&cell.value())) {
        append(Tag::Real, withoutLastZeros(std::bit_cast<Word>(*real)));
    }
    ends_.push_back(static_cast<std::uint32_t>(bytes_.size()));
}

void PackedCells::append(Tag tag, std::string_view bytes) {
    bytes_.push_back(static_cast<char>(tag));
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
}

Cell PackedCells::operator[](std::size_t index) const {
    const auto first = bytes_.begin() + (index == 0 ? 0 : ends_[index - 1]);
    const auto last = bytes_.begin() + ends_[index];
    if (first == last) {
        return {};
    }
    const auto tag = static_cast<Tag>(*first);
    if (tag == Tag::Text) {
        return std::string(first + 1, last);
    }
    Word word{};
    std::copy(first + 1, last, word.begin());
    return tag == Tag::Integer ? Cell(std::bit_cast<std::int64_t>(word)) : Cell(std::bit_cast<double>(word));
}

Bytes PackedCells::memoryUsed() const {
    const Bytes held = bytes_.size() + ends_.size() * sizeof(std::uint32_t);
    // Allow for the overhead of a deque's small blocks and their index.
    return held + held / 12;
}

} // namespace fragscope
