#include "engine/import/linux/proc_maps.h"

#include "engine/base/text.h"

#include <fmt/format.h>

#include <charconv>

namespace fragscope {
namespace {

/// At manyMappings, the vectors reserve room for usualMappingLimit in one step. Doubling them repeatedly would touch
/// fresh memory each time, which slows the scan.
constexpr std::size_t manyMappings = 4096;
constexpr std::size_t usualMappingLimit = 65536;

/// 16 for a byte that is no digit.
constexpr std::array<std::uint8_t, 256> hexValues = [] {
    std::array<std::uint8_t, 256> values{};
    values.fill(16);
    for (std::uint8_t value = 0; const unsigned char digit : std::string_view("0123456789abcdef")) {
        values[digit] = value++;
    }
    return values;
}();

/// Takes fields off the front of a line. Once a field is missing, ok() stays false.
class MapsFields {
public:
    explicit MapsFields(std::string_view line) : rest_(line) {}

    template <int base>
    std::uint64_t number() {
        std::uint64_t value = 0;
        const char* const begin = std::to_address(rest_.begin());
        const auto [stop, error] = std::from_chars(begin, begin + rest_.size(), value, base);
        ok_ = ok_ && error == std::errc();
        rest_.remove_prefix(static_cast<std::size_t>(stop - begin));
        return value;
    }

    /// As number<16>(), in a third of the time. The kernel writes in lower case.
    Address address() {
        Address value = 0;
        std::size_t length = 0;
        for (; length < std::min<std::size_t>(rest_.size(), 16) &&
               hexValues[static_cast<unsigned char>(rest_[length])] < 16;
             ++length) {
            value = value << 4 | hexValues[static_cast<unsigned char>(rest_[length])];
        }
        ok_ = ok_ && length > 0;
        rest_.remove_prefix(length);
        return value;
    }

    bool skipIfNext(std::string_view text) {
        const bool isNext = rest_.starts_with(text);
        rest_.remove_prefix(isNext ? text.size() : 0);
        return isNext;
    }

    MapsFields& skip(char separator) {
        ok_ = ok_ && rest_.starts_with(separator);
        rest_.remove_prefix(ok_ ? 1 : 0);
        return *this;
    }

    MapsFields& skipPadding() {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
        return *this;
    }

    std::string_view take(std::size_t length) {
        ok_ = ok_ && rest_.size() >= length;
        const std::string_view taken = rest_.substr(0, length);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    std::string_view rest() const { return rest_; }
    bool ok() const { return ok_; }

private:
    std::string_view rest_;
    bool ok_ = true;
};

struct CounterKey {
    std::string_view key;
    std::optional<Counter> first;
    std::optional<Counter> second;
    std::optional<Counter> third;

    void addTo(Counters& counters, Bytes value) const {
        for (const std::optional<Counter> counter : {first, second, third}) {
            if (counter) {
                counters.add(*counter, value);
            }
        }
    }
};

// Rss leaves out hugetlbfs pages, though they are in memory.
constexpr std::array<CounterKey, 15> counterKeys{{
    {"Rss", Counter::Resident},
    {"Pss", Counter::Proportional},
    {"Anonymous", Counter::Anonymous},
    {"LazyFree", Counter::LazilyFreed},
    {"Private_Clean", Counter::Private},
    {"Private_Dirty", Counter::Private, Counter::Dirty},
    {"Shared_Clean", Counter::Shared},
    {"Shared_Dirty", Counter::Shared, Counter::Dirty},
    {"Swap", Counter::Swapped},
    {"Locked", Counter::Locked},
    {"AnonHugePages", Counter::Huge},
    {"ShmemPmdMapped", Counter::Huge},
    {"FilePmdMapped", Counter::Huge},
    {"Private_Hugetlb", Counter::Resident, Counter::Private, Counter::Huge},
    {"Shared_Hugetlb", Counter::Resident, Counter::Shared, Counter::Huge},
}};

const CounterKey* counterKeyNamed(std::string_view key) {
    const auto found = std::ranges::find(counterKeys, key, &CounterKey::key);
    return found == counterKeys.end() ? nullptr : &*found;
}

bool isSharedAnonymous(const Backing& backing) {
    const std::string_view name = backing.name;
    return name == "/dev/zero (deleted)" || name.starts_with("[anon_shmem:") ||
           (name.starts_with("/SYSV") && name.ends_with(" (deleted)"));
}

Backing backingAsWritten(std::string_view name, std::uint64_t device, std::uint64_t inode) {
    return {std::string(name), device, inode};
}

} // namespace

bool Backing::isFile() const {
    return (lacksFolder || name.starts_with('/')) && name != "/dev/zero" && name != "/anon_hugepage (deleted)" &&
           !name.starts_with("/memfd:") && !isSharedAnonymous(*this);
}

const Mapping* ProcMaps::mappingAt(Address address) const {
    return itemAt<Mapping>(mappings, address, &Mapping::range);
}

std::uint32_t BackingIndex::find(ProcMaps& maps, std::string_view name, std::uint64_t device, std::uint64_t inode,
                                 Make* make) {
    if (name.empty()) {
        return 0;
    }
    const auto [entry, isNew] = places_.try_emplace(fmt::format("{} {} {}", device, inode, name),
                                                    static_cast<std::uint32_t>(maps.backings.size()));
    if (isNew) {
        maps.backings.push_back(make(name, device, inode));
    }
    return entry->second;
}

void addSmapsValue(Counters& counters, std::string_view key, Bytes value) {
    if (const CounterKey* const known = counterKeyNamed(key)) {
        known->addTo(counters, value);
    }
}

void applyVmFlags(std::string_view flags, const Backing& backing, Mapping& mapping, Counters& counters) {
    bool accounted = false;
    bool unreserved = false;
    mapping.growsDown = mapping.wantsHugePages = false;
    for (std::size_t at = 0; at + 3 <= flags.size(); ++at) {
        if (flags[at] == ' ') {
            const std::string_view flag(&flags[at + 1], 2);
            mapping.growsDown |= flag == "gd";
            mapping.wantsHugePages |= flag == "hg";
            mapping.mayHaveGuardMarkers |= flag == "gu" || flag == "nh";
            accounted |= flag == "ac";
            unreserved |= flag == "nr";
        }
    }
    // Shared anonymous memory is charged through its hidden file, so it lacks the "ac" flag.
    const bool charged = accounted || (mapping.shared && !unreserved && isSharedAnonymous(backing));
    counters.set(Counter::Charged, charged ? mapping.range.size() : 0);
}

Result<void> ProcMapsParser::feed(std::string_view text) {
    for (std::size_t end = 0; (end = skipZeros(text).find('\n')) != std::string_view::npos;) {
        const std::string_view line = text.substr(0, end);
        if (auto read = readLine(unfinishedLine_.empty() ? line : unfinishedLine_.append(line)); !read) {
            return read;
        }
        unfinishedLine_.clear();
        text.remove_prefix(end + 1);
    }
    unfinishedLine_ += text;
    return {};
}

// Skips counters of "0 kB", which are most lines of smaps. Every mapping has the same keys, so after the first mapping
// these lines add nothing.
std::string_view& ProcMapsParser::skipZeros(std::string_view& text) {
    constexpr std::size_t width = 28;
    constexpr std::string_view ending = "    0 kB\n";
    if (zeros_ && unfinishedLine_.empty() && maps_.counters.size() == maps_.mappings.size()) {
        for (; text.size() >= width && text.substr(width - ending.size(), ending.size()) == ending; ++lineNumber_) {
            text.remove_prefix(width);
        }
    }
    return text;
}

Result<ProcMaps> ProcMapsParser::finish() && {
    if (!unfinishedLine_.empty()) {
        if (auto read = readLine(unfinishedLine_); !read) {
            return fail(read.error());
        }
    }
    if (!maps_.counters.empty()) {
        maps_.counters.resize(maps_.mappings.size());
    }
    return std::move(maps_);
}

Result<void> ProcMapsParser::readLine(std::string_view line) {
    ++lineNumber_;
    // The kernel writes addresses in lower case, and starts every key with a capital.
    const bool isCounter = !line.empty() && line[0] >= 'A' && line[0] <= 'Z';
    if (isCounter ? readCounter(line) : readMapping(line)) {
        return {};
    }
    return fail(Cause::BadInput, fmt::format(R"(line {}, "{:.80}", is not {})", lineNumber_, line,
                                             isCounter ? "a counter of a mapping" : "a mapping"));
}

bool ProcMapsParser::readMapping(std::string_view line) {
    MapsFields fields(line);
    Mapping mapping;
    mapping.range.start = fields.address();
    mapping.range.end = fields.skip('-').address();
    const std::string_view access = fields.skip(' ').take(4);
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    if (!fields.skipIfNext(" 00000000 00:00 0 ")) {
        mapping.offset = fields.skip(' ').number<16>();
        device = fields.skip(' ').number<16>() << 32;
        device |= fields.skip(':').number<16>();
        inode = fields.skip(' ').number<10>();
    }
    if (!fields.ok() || mapping.range.empty()) {
        return false;
    }
    const std::string_view name = fields.skipPadding().rest();
    mapping.protection = {.read = access[0] == 'r', .write = access[1] == 'w', .execute = access[2] == 'x'};
    mapping.shared = access[3] == 's';
    mapping.growsDown = name == "[stack]";
    mapping.backing = name.empty() ? 0 : backingIndex(name, device, inode);

    makeWayFor(mapping.range);
    if (maps_.mappings.size() == manyMappings) {
        maps_.mappings.reserve(usualMappingLimit);
        maps_.counters.reserve(maps_.counters.empty() ? 0 : usualMappingLimit);
    }
    maps_.mappings.push_back(mapping);
    mappedBytes_ += mapping.range.size();
    return true;
}

bool ProcMapsParser::readCounter(std::string_view line) {
    if (maps_.mappings.empty()) {
        return false;
    }
    while (maps_.counters.size() < maps_.mappings.size()) {
        maps_.counters.push_back(zeros_ ? *zeros_ : Counters());
    }
    const std::string_view key{line.begin(), std::ranges::find(line, ':')};
    if (key == "VmFlags") {
        Mapping& mapping = maps_.mappings.back();
        applyVmFlags(line, maps_.backingOf(mapping), mapping, maps_.counters.back());
        if (!zeros_) {
            zeros_.emplace(maps_.counters.back()).clampTo(0);
        }
        return true;
    }
    const CounterKey* const known = counterKeyNamed(key);
    if (!known) {
        return true;
    }
    MapsFields fields(line.substr(key.size()));
    const Bytes value = fields.skip(':').skipPadding().number<10>() * kibibyte;
    known->addTo(maps_.counters.back(), value);
    known->addTo(maps_.sums, value);
    return fields.ok();
}

// The kernel drops its lock between lines, so a mapping that merged in the meantime is listed again, larger. The later
// line is newer, so it replaces whatever it overlaps.
void ProcMapsParser::makeWayFor(Range range) {
    auto& mappings = maps_.mappings;
    while (!mappings.empty() && mappings.back().range.end > range.start) {
        maps_.changedWhileRead = true;
        Range& last = mappings.back().range;
        mappedBytes_ -= last.size();
        last.end = range.start;
        mappedBytes_ += last.size();
        if (last.empty()) {
            mappings.pop_back();
        }
    }
    if (maps_.counters.size() > mappings.size()) {
        maps_.counters.resize(mappings.size());
    }
}

std::uint32_t ProcMapsParser::backingIndex(std::string_view name, std::uint64_t device, std::uint64_t inode) {
    if (!maps_.mappings.empty()) {
        const Backing& previous = maps_.backingOf(maps_.mappings.back());
        if (previous.inode == inode && previous.device == device && previous.name == name) {
            return maps_.mappings.back().backing;
        }
    }
    return backings_.find(maps_, name, device, inode, backingAsWritten);
}

} // namespace fragscope
