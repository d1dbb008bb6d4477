#include "engine/analysis/contents/texts.h"

#include "engine/base/text.h"

#include <utf8.h>

#include <bit>
#include <utility>

namespace fragscope {
namespace {

constexpr std::size_t longestPiece = 64 * kibibyte;
constexpr Bytes bytesAllowedForEachText = 256;

bool isPrintableCode(char32_t code) {
    return (code >= 0x20 && code < 0x7f) || code == '\t' || (code >= 0xa0 && code < 0xd800) ||
           (code >= 0xe000 && code < 0xfffd) || (code >= 0x10000 && code < 0x110000);
}

bool isOfAnAlphabet(char32_t code) {
    return code < 0x180 || (code >= 0x370 && code < 0x530) || (code >= 0x2010 && code < 0x2028);
}

/// Gathers the consecutive characters of one encoding.
class TextRun {
public:
    TextRun(Encoding encoding, const TextSearch& search, std::vector<FoundText>& found)
        : search_(search), found_(found), open_{.encoding = encoding} {}

    void add(Range bytes, char32_t code) {
        if (!isPrintableCode(code)) {
            end();
            return;
        }
        open_.range = {length_++ == 0 ? bytes.start : open_.range.start, bytes.end};
        code < 0x80 ? open_.text.push_back(static_cast<char>(code)) : utf8::append(code, open_.text);
        if (open_.text.size() >= longestPiece) {
            std::string tail = open_.text.substr(remainderOf(open_.text.size() + 1, search_.containing.size() + 1));
            end();
            before_ = std::move(tail);
        }
    }

    void end() {
        if (length_ > 0 || !before_.empty()) {
            if (length_ > 0 && isWanted()) {
                found_.push_back(open_);
                keptBytes_ += open_.text.size();
            }
            length_ = 0;
            open_.text.clear();
            before_.clear();
        }
    }

    Bytes keptBytes() const { return keptBytes_; }
    Address startOr(Address otherwise) const { return length_ > 0 ? open_.range.start : otherwise; }

private:
    bool isWanted() const {
        return search_.containing.empty() ? length_ >= search_.shortest
                                          : before_.size() + open_.text.size() >= search_.containing.size() &&
                                                containsIgnoringCase(before_ + open_.text, search_.containing);
    }

    const TextSearch& search_;
    std::vector<FoundText>& found_;
    FoundText open_;
    std::size_t length_ = 0;
    /// The end of the previous piece of a long run, in which a match may start.
    std::string before_;
    Bytes keptBytes_ = 0;
};

/// Takes memory a byte at a time, and decodes it both ways.
class TextDecoder {
public:
    TextDecoder(const TextSearch& search, std::vector<FoundText>& found)
        : sought_(utf8::utf8to32(validUtf8(search.containing))), narrow_(Encoding::Utf8, search, found),
          wide_(Encoding::Utf16, search, found) {}

    void take(Address at, std::string_view bytes) {
        if (at != next_) {
            end();
        }
        for (const char each : bytes) {
            const auto byte = static_cast<std::uint8_t>(each);
            takeNarrow(at, byte);
            if (at++ % 2 == 0) {
                low_ = byte;
            } else {
                takeWide(at, static_cast<char32_t>(byte << 8 | low_));
            }
        }
        next_ = at;
    }

    void end() {
        narrow_.end();
        wide_.end();
        missing_ = low_ = 0;
        high_ = 0;
    }

    Bytes keptBytes() const { return narrow_.keptBytes() + wide_.keptBytes(); }
    /// No text before this address is still open.
    Address settledUpTo() const { return std::min(narrow_.startOr(next_), wide_.startOr(next_)); }

private:
    void takeNarrow(Address at, std::uint8_t byte) {
        constexpr std::array<char32_t, 4> leastCode{0, 0x80, 0x800, 0x10000};
        const int ones = std::countl_one(byte);
        if (missing_ > 0 && ones == 1) {
            code_ = code_ << 6 | (byte & 0x3fU);
            if (--missing_ == 0) {
                narrow_.add({lead_, at + 1}, code_ < leastCode[at - lead_] ? 0 : code_);
            }
            return;
        }
        if (std::exchange(missing_, 0) > 0) {
            narrow_.end();
        }
        if (ones >= 2 && ones <= 4) {
            lead_ = at;
            missing_ = ones - 1;
            code_ = byte & (0x7fU >> ones);
        } else {
            narrow_.add({at, at + 1}, ones == 0 ? byte : 0);
        }
    }

    void takeWide(Address end, char32_t unit) {
        const char32_t high = std::exchange(high_, unit >> 10 == 0x36 ? unit : 0);
        const bool isPair = high != 0 && unit >> 10 == 0x37;
        const char32_t code = isPair ? 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)) : unit;
        if (high != 0 && !isPair) {
            wide_.end();
        }
        if (high_ == 0) {
            const bool counts = isOfAnAlphabet(code) || sought_.find(code) != std::u32string::npos;
            wide_.add({end - (isPair ? 4 : 2), end}, counts ? code : 0);
        }
    }

    std::u32string sought_;
    TextRun narrow_;
    TextRun wide_;
    Address next_ = 0;
    /// An unfinished UTF-8 character: its first byte's address, its bits so far, and the bytes to come.
    Address lead_ = 0;
    char32_t code_ = 0;
    int missing_ = 0;
    /// The first byte of a UTF-16 unit, and the first unit of a pair.
    int low_ = 0;
    char32_t high_ = 0;
};

RangeSet committedIn(const Capture& capture, const RangeSet& ranges) {
    std::vector<Range> parts;
    for (const Range range : ranges.ranges()) {
        for (const Region& region : overlapping<Region>(capture.regions(), range, &Region::range)) {
            if (region.state == State::Committed) {
                parts.push_back(region.range.intersection(range));
            }
        }
    }
    return RangeSet(std::move(parts));
}

} // namespace

FoundTexts findTexts(const Capture& capture, const ProcessMemory& memory, const RangeSet& ranges,
                     const TextSearch& search, const Progress& progress) {
    FoundTexts found;
    TextDecoder decoder(search, found.texts);
    std::vector<char> buffer(256 * kibibyte);
    const RangeSet committed = committedIn(capture, ranges);
    for (const Range range : committed.ranges()) {
        for (Address at = range.start; at < range.end && !found.stoppedAt && !progress.cancelled();) {
            if (found.texts.size() >= search.mostTexts ||
                decoder.keptBytes() >= search.mostTexts * bytesAllowedForEachText) {
                found.stoppedAt = decoder.settledUpTo();
                break;
            }
            const std::size_t count =
                memory.readWhilePresent(at, std::span(buffer).first(std::min<Bytes>(buffer.size(), range.end - at)));
            const Address next = count > 0 ? at + count : std::min(range.end, memory.endOfAbsence(at));
            decoder.take(at, {buffer.data(), count});
            (count > 0 ? found.read : found.absent) += next - std::exchange(at, next);
        }
    }
    decoder.end();
    std::erase_if(found.texts,
                  [&](const FoundText& text) { return text.range.start >= found.stoppedAt.value_or(UINT64_MAX); });
    std::ranges::stable_sort(found.texts, {}, &FoundText::range);
    return found;
}

} // namespace fragscope
