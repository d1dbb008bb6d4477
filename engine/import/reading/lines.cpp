#include "engine/import/reading/lines.h"

#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/import/reading/refusal.h"

namespace fragscope::formats {
namespace {

/// Longer lines are truncated. No row is nearly this long, and the words of an endless line would fill the memory.
constexpr std::size_t longestLine = 64 * kibibyte;
constexpr std::string_view decimalDigits = "0123456789";

constexpr auto isBlank = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };

/// Unlike splitWords, this reuses `words`, so it allocates only for the first few lines.
void splitInto(std::vector<std::string_view>& words, std::string_view text) {
    words.clear();
    const char* const last = std::to_address(text.end());
    for (const char* at = std::to_address(text.begin()); (at = std::find_if_not(at, last, isBlank)) != last;) {
        const auto* const end = std::find_if(at, last, isBlank);
        words.emplace_back(at, end);
        at = end;
    }
}

} // namespace

std::string_view Line::from(std::size_t index) const {
    return index < words.size() ? std::string_view(words[index].begin(), words.back().end()) : "";
}

std::string_view Line::after(std::string_view mark) const {
    const std::size_t at = text.find(mark);
    return at == std::string_view::npos ? "" : trimmed(text.substr(at + mark.size()));
}

std::optional<std::size_t> Line::indexOf(std::string_view wanted) const {
    return find([&](std::size_t i) {
        return words[i].ends_with(wanted) && (words[i] == wanted || unprefixed(words[i]) == wanted);
    });
}

Lines::Lines(std::string_view text, Progress& progress)
    : rest_(text), size_(text.size()), lineEnd_(contains(text, "\n") ? '\n' : '\r'), progress_(progress) {}

const Line* Lines::next() {
    line_.previous = line_.text;
    while (!rest_.empty()) {
        if (progress_.cancelled()) {
            throw Refusal("cancelled");
        }
        const std::size_t length = std::min(rest_.find(lineEnd_), rest_.size());
        line_.text = rest_.substr(0, std::min(length, longestLine));
        rest_.remove_prefix(std::min(length + 1, rest_.size()));
        if (++line_.number % 1024 == 0) {
            progress_.report(size_ - rest_.size(), size_);
        }
        splitInto(line_.words, line_.text);
        if (!line_.words.empty()) {
            line_.text = line_.from(0);
            return &line_;
        }
    }
    return nullptr;
}

std::string_view unprefixed(std::string_view word) {
    const auto endsPrefix = [](char c) { return c == '>' || c == ':' || c == '|' || c == '#' || c == ']' || c == '"'; };
    // The last character belongs to the word, as in "Rss:".
    return word.empty() ? word
                        : std::string_view(std::find_if(word.rbegin() + 1, word.rend(), endsPrefix).base(), word.end());
}

std::string_view upTo(std::string_view text, std::string_view stops) {
    return text.substr(0, text.find_first_of(stops));
}

std::optional<std::uint64_t> leadingNumber(std::string_view text) {
    return parseNumber<std::uint64_t>(text.substr(0, text.find_first_not_of(decimalDigits)));
}

std::optional<std::uint32_t> leadingId(std::string_view text) {
    return parseNumber<std::uint32_t>(text.substr(0, text.find_first_not_of(decimalDigits)));
}

std::optional<Range> rangeOfSize(std::optional<Address> start, std::optional<Bytes> size) {
    return start && size && *start + *size > *start ? std::optional(Range{*start, *start + *size}) : std::nullopt;
}

std::optional<Bytes> fromKibibytes(std::optional<std::uint64_t> count) {
    return count && *count < Bytes{1} << 53 ? std::optional(*count * kibibyte) : std::nullopt;
}

} // namespace fragscope::formats
