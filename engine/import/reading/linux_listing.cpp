#include "engine/import/reading/linux_listing.h"

#include "engine/base/units.h"
#include "engine/import/linux/capture.h"
#include "engine/import/reading/address_space.h"
#include "engine/model/naming.h"

#include <fmt/format.h>

namespace fragscope::formats {
namespace {

// Kernel pages that 32-bit kernels list above user space.
constexpr Address armVectors = 0xffff0000;
constexpr Address oldX86Gate = 0xffffe000;

/// A complete listing has at least the program, its loader and its stack.
constexpr std::size_t fewestRows = 3;

Backing backingNamed(std::string_view name, std::uint64_t device, std::uint64_t inode) {
    constexpr std::string_view deleted = " (deleted)";
    if (name == "linux-gate.so" || name == "linux-gate.so.1" || name == "linux-vdso.so.1") {
        return {"[vdso]"};
    }
    Backing backing{std::string(name), device, inode};
    backing.lacksFolder = !name.starts_with('/') && !name.starts_with('[') && !contains(name, ":");
    if (backing.isFile() && name.ends_with(deleted)) {
        backing.name.resize(name.size() - deleted.size());
        backing.deleted = true;
    }
    return backing;
}

/// The mappings that are the process's own, without the kernel's pages above them.
std::span<const Mapping> userMappings(std::span<const Mapping> mappings) {
    const auto isUser = [](const Mapping& mapping) { return mapping.range.end <= highestCeiling; };
    const std::span<const Mapping> user(mappings.begin(), std::ranges::partition_point(mappings, isUser));
    const Range top = user.size() > 1 ? user.back().range : Range{};
    const bool isKernelPage = (top.start == armVectors || top.start == oldX86Gate) && top.size() == 4 * kibibyte;
    return user.first(user.size() - (isKernelPage ? 1 : 0));
}

/// Guesses the processor from the addresses. The stack lies just below the ceiling, which on x86-64 is 128 TiB.
Processor likelyProcessor(Address highestUsed, Address kernelStart) {
    constexpr Address x86Top = Address{1} << 47;
    const Address other = linuxCeiling(Processor::Other, highestUsed, 4 * kibibyte);
    const bool isNearOther = highestUsed > end32Bit && other != x86Top && highestUsed > other - other / 8;
    return kernelStart == armVectors || highestUsed > x86Top || isNearOther ? Processor::Other : Processor::X86;
}

std::vector<FoundImage> imagesByName(const ProcMaps& maps, std::span<const Mapping> mappings) {
    std::vector<FoundImage> images;
    std::uint32_t previous = 0;
    for (const Mapping& mapping : mappings) {
        const Backing& backing = maps.backingOf(mapping);
        if (backing.isFile() || backing.name == "[vdso]") {
            if (mapping.backing != previous) {
                images.push_back({mapping.range, mapping.backing});
            }
            images.back().range.end = mapping.range.end;
        }
        previous = mapping.backing;
    }
    return images;
}

std::vector<FoundImage> imagesByShape(const ProcMaps& maps, const Limits& limits) {
    std::vector<FoundImage> images = findImages(maps, limits.pageSize, {});
    // If the protections are unknown, a file that is mapped in one piece is assumed to be data.
    std::erase_if(images, [&](const FoundImage& image) {
        const auto parts = overlapping<Mapping>(maps.mappings, image.range, &Mapping::range);
        const bool isData = parts.size() == 1 && !parts[0].protectionKnown && maps.backingOf(parts[0]).isFile();
        return isData || image.range.end > limits.ceiling;
    });
    return images;
}

/// Finds the stacks without splitting rows. A row that merges a stack with a neighbour counts as the stack if the stack
/// is more than half of it.
std::vector<FoundStack> wholeRowStacks(const ProcMaps& maps, std::span<const ThreadClue> threads, Bytes pageSize) {
    std::vector<FoundStack> stacks;
    for (const FoundStack& stack : findStacks(maps, threads, pageSize)) {
        const Mapping* const row = maps.mappingAt(stack.range.start);
        if (row && stack.range.size() > row->range.size() / 2) {
            stacks.push_back({stack.threadId, row->range, stack.guard});
        }
    }
    return stacks;
}

bool mayBeProgram(const Backing& backing) {
    constexpr std::array libraryMarks{".so", ".oat", ".odex", ".dll"};
    const std::string_view name = fileName(backing.name, Os::Linux);
    return backing.isFile() && !backing.name.starts_with("/dev/") &&
           std::ranges::none_of(libraryMarks, [name](auto mark) { return contains(name, mark); });
}

std::string programName(const ProcMaps& maps, std::span<const FoundImage> images) {
    for (const FoundImage& image : images) {
        if (const Backing& backing = maps.backings[image.backing]; mayBeProgram(backing)) {
            return std::string(fileName(backing.name, Os::Linux));
        }
    }
    return {};
}

} // namespace

std::uint32_t LinuxListing::backingFor(std::string_view name, std::uint64_t device, std::uint64_t inode) {
    return backings_.find(maps_, name, device, inode, backingNamed);
}

LinuxRow& LinuxListing::add(const Mapping& mapping, std::size_t line) {
    log.read(mapping.range);
    LinuxRow& row = rows_.emplace_back(LinuxRow{mapping, static_cast<std::uint32_t>(line)});
    if (backingOf(row).name == "[stack]") {
        row.mapping.growsDown = true;
        hasStack_ = true;
    }
    return row;
}

Counters& LinuxListing::countersOf(LinuxRow& row) {
    if (row.counters == 0) {
        row.counters = static_cast<std::uint32_t>(counters_.size());
        counters_.emplace_back();
    }
    return counters_[row.counters];
}

void LinuxListing::setPageSize(std::optional<Bytes> size) {
    if (size && std::has_single_bit(*size) && *size >= 4 * kibibyte && *size <= 64 * kibibyte) {
        info.limits.pageSize = *size;
    }
}

void LinuxListing::finishIfFollowedBy(Range next, Import& import) {
    if (hasStack_ && log.inOrder() && rows_.size() >= fewestRows && next.end <= rows_.back().range().start) {
        finish(import);
    }
}

void LinuxListing::finish(Import& import) {
    if (rows_.empty() && described.empty()) {
        auto failure = std::move(info.failure);
        reset();
        info.failure = std::move(failure);
        return;
    }
    nameInitialStack();
    dropGarbledRows();
    const std::size_t listedCount = rows_.size();
    judgeWholeness();
    sortAndSeparate(rows_, info);
    if (!unlisted.empty()) {
        addDescribedMappings();
    }
    if (statedCount > listedCount) {
        info.usage.mappingCount = statedCount;
    }
    moveRowsToMaps();
    settleLimits(import);

    const LinuxFindings findings{.images = namesModules ? imagesByName(maps_, userMappings(maps_.mappings))
                                                        : imagesByShape(maps_, info.limits),
                                 .stacks = wholeRowStacks(maps_, threads, info.limits.pageSize),
                                 .buildIdOf = buildIdOf};
    if (memory) {
        info.host[HostFigure::EndedThreads] =
            countEndedThreads(maps_, findings.stacks, *memory, info.process.bits.value_or(64));
    }
    if (info.process.name.empty()) {
        info.process.name = programName(maps_, findings.images);
    }
    addCapture(import, linuxCapture(std::move(info), maps_, findings), RangeSet(std::move(unlisted)), std::move(names));
    reset();
}

// Also frees the rows, so that they and the capture do not take memory at once.
void LinuxListing::moveRowsToMaps() {
    const std::vector<LinuxRow> rows = std::move(rows_);
    const std::deque<Counters> counters = std::move(counters_);
    log = log.successor();
    const bool hasCounters = std::ranges::any_of(counters, &Counters::anyKnown);
    maps_.mappings.reserve(rows.size());
    maps_.counters.reserve(hasCounters ? rows.size() : 0);
    for (const LinuxRow& row : rows) {
        maps_.mappings.push_back(row.mapping);
        if (hasCounters) {
            maps_.counters.push_back(counters[row.counters]);
        }
    }
}

void LinuxListing::reset() {
    RowLog next = log.successor();
    *this = {};
    log = std::move(next);
}

void LinuxListing::nameInitialStack() {
    const auto first = std::ranges::find(threads, info.process.pid.value_or(0), &ThreadClue::threadId);
    if (hasStack_ || first == threads.end()) {
        return;
    }
    for (LinuxRow& row : rows_) {
        if (row.mapping.isNameless() && row.range().contains(first->stackPointer.value_or(0))) {
            row.mapping.backing = backingFor("[stack]");
            row.mapping.growsDown = hasStack_ = true;
        }
    }
}

// Only a sanitizer's shadow memory is so large that it ends at many times its start, and that is anonymous and lies
// within the usual 47 bits.
void LinuxListing::dropGarbledRows() {
    dropEnclosingRows(rows_, log);
    std::erase_if(rows_, [&](const LinuxRow& row) {
        const Range range = row.range();
        const bool isGarbled = row.line != 0 && range.size() > 1024 * gibibyte && range.end / 8 > range.start &&
                               (!row.mapping.isNameless() || range.end > Address{1} << 47);
        if (isGarbled) {
            log.drop(row.line);
        }
        return isGarbled;
    });
}

std::optional<std::string> LinuxListing::signOfAnExcerpt() const {
    if (!hasStack_) {
        return "The listing has no [stack]";
    }
    if (!log.inOrder()) {
        return "The rows are not in address order";
    }
    const auto isOfProgram = [&](const LinuxRow& row) {
        return mayBeProgram(backingOf(row)) && (row.mapping.protection.execute || !row.mapping.protectionKnown);
    };
    const auto isOfModule = [&](const LinuxRow& row) {
        return backingOf(row).isFile() || backingOf(row).name == "[vdso]";
    };
    if (std::ranges::any_of(rows_, isOfModule) && std::ranges::none_of(rows_, isOfProgram)) {
        return "The listing lacks the program's own code";
    }
    if (rows_.front().mapping.offset > 0 && backingOf(rows_.front()).isFile()) {
        return "The listing starts in the middle of a file";
    }
    return std::nullopt;
}

void LinuxListing::judgeWholeness() {
    Bytes size = 0;
    for (const LinuxRow& row : rows_) {
        size += row.range().size();
    }
    const bool isShort = statedCount > rows_.size() || statedSize > size;
    const bool isProven = !isShort && (statedCount || statedSize);
    if (isProven) {
        log.trustAsWhole();
    }
    const bool wasExplained = !unlisted.empty();
    const std::vector<Range> lost = log.reportLosses(info);
    std::ranges::copy(lost, std::back_inserter(unlisted));
    const auto sign = isProven || !namesItsStack || rows_.empty() ? std::nullopt : signOfAnExcerpt();
    if (wasExplained || (isShort && !lost.empty() && statedCount.value_or(0) <= rows_.size() + lost.size())) {
        return;
    }
    if (isShort) {
        info.warn(
            WarningCode::TotalsDiffer,
            fmt::format("The listing has {} of the {} that it states. Rows are missing, so free space is unknown.",
                        statedCount ? std::to_string(rows_.size()) : formatSize(size),
                        statedCount ? formatCount(*statedCount, "region") : formatSize(statedSize.value_or(0))));
        unlisted = outside({});
    } else if (endsAbruptly && !hasStack_ && log.inOrder() && !rows_.empty()) {
        info.warn(WarningCode::MayBeAnExcerpt,
                  "The file ends inside its list of regions, so the space above the last one is unknown.");
        unlisted.push_back({rows_.back().range().end, highestCeiling});
    } else if (sign) {
        info.warn(WarningCode::MayBeAnExcerpt, *sign + ", so it may be an excerpt, and free space is unknown.");
        unlisted = outside({});
    }
}

void LinuxListing::addDescribedMappings() {
    std::vector<Range> taken;
    std::ranges::transform(rows_, std::back_inserter(taken), [](const LinuxRow& row) { return row.range(); });
    const RangeSet open = RangeSet(unlisted).without(RangeSet(std::move(taken)));
    for (Mapping mapping : described) {
        const Range whole = mapping.range;
        for (const Range gap : open.within(whole)) {
            mapping.range = whole.intersection(gap);
            rows_.push_back({mapping});
        }
    }
    sortAndSeparate(rows_, info);
}

void LinuxListing::settleLimits(Import& import) {
    const std::span<const Mapping> user = userMappings(maps_.mappings);
    if (user.empty()) {
        throw Refusal("it lists no region in the process's own part of the address space");
    }
    const Address highest = user.back().range.end;
    const Address kernelStart =
        user.size() < maps_.mappings.size() ? maps_.mappings[user.size()].range.start : highestCeiling;
    requireRoom(import.options, highest);

    std::optional<int>& bits = info.process.bits;
    const bool bitsStated = bits && (bits == 64 || highest <= end32Bit);
    if (const auto chosen = chosenBits(import.options)) {
        bits = chosen;
    } else if (highest > end32Bit || (!bits && kernelStart > highestCeiling)) {
        bits = 64;
    } else if (!bits && (hasStack_ || kernelStart < end32Bit)) {
        // Low addresses alone prove nothing, since an excerpt of a 64-bit process may have no others.
        bits = 32;
    }

    Limits& limits = info.limits;
    limits.floor = usualFloor;
    limits.granularity = limits.pageSize;
    limits.stackGuardGap = usualGuardGapPages * limits.pageSize;
    const Processor kind = processor.value_or(likelyProcessor(highest, kernelStart));
    limits.ceiling = bits == 64 ? linuxCeiling(kind, std::max(highest, end32Bit + 1), limits.pageSize)
                                : std::min({linuxCeiling(kind, highest, limits.pageSize), end32Bit, kernelStart});
    settleCeiling(import, info, bitsStated, false);
}

} // namespace fragscope::formats
