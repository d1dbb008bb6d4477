#include "engine/import/reading/address_space.h"

#include "engine/base/units.h"
#include "engine/import/linux/limits.h"
#include "engine/model/capture_builder.h"

#include <fmt/format.h>

namespace fragscope::formats {
namespace {

Result<CapturePtr> amended(CapturePtr capture, const RangeSet& unknown, std::span<const StatedName> names) {
    std::vector<std::pair<std::size_t, const StatedName*>> named;
    for (const StatedName& name : names) {
        const RegionSpan span = capture->regionsIn(name.range);
        for (std::size_t i = span.first; i < span.last; ++i) {
            if (const Region& region = capture->regions()[i]; name.range.contains(region.range) && region.isUsed() &&
                                                              region.label == StringId::None &&
                                                              region.owner == StringId::None) {
                named.emplace_back(i, &name);
            }
        }
    }
    CaptureBuilder builder(std::move(capture));
    for (const auto& [region, name] : named) {
        builder.rename(region, {.allocationBase = name->range.start,
                                .label = builder.internLabel(name->label, name->kind),
                                .role = name->role});
    }
    builder.markUnknown(unknown);
    return std::move(builder).finish();
}

} // namespace

Result<void> checkOptions(const ImportOptions& options) {
    if (options.bits && options.bits != 32 && options.bits != 64) {
        return fail(Cause::BadInput, fmt::format("A process has 32 or 64 bits, not {}.", *options.bits));
    }
    if (!options.ceiling) {
        return {};
    }
    const Address ceiling = *options.ceiling;
    if (ceiling < mebibyte || ceiling > highestCeiling || ceiling % (4 * kibibyte) != 0) {
        return fail(Cause::BadInput, fmt::format("{:#x} is not a possible ceiling.", ceiling),
                    "It is the first address past the address space, in whole pages, such as 0xc0000000 or 3G.");
    }
    if (options.bits == 32 && ceiling > end32Bit) {
        return fail(Cause::BadInput, fmt::format("A 32-bit process cannot reach a ceiling of {:#x}.", ceiling));
    }
    return {};
}

void requireRoom(const ImportOptions& options, Address highestUsed) {
    if (options.bits == 32 && highestUsed > end32Bit) {
        throw Refusal(fmt::format("it has a region that ends at {:#x}, so it is not of a 32-bit process", highestUsed));
    }
    if (options.ceiling && highestUsed > *options.ceiling) {
        throw Refusal(fmt::format("it has a region that ends at {:#x}, above the ceiling given, {:#x}", highestUsed,
                                  *options.ceiling));
    }
}

std::optional<int> chosenBits(const ImportOptions& options) {
    return options.ceiling > end32Bit ? 64 : options.bits;
}

void settleCeiling(Import& import, CaptureInfo& info, bool bitsStated, bool ceilingStated) {
    bitsStated = bitsStated || chosenBits(import.options);
    if (import.options.ceiling) {
        info.limits.ceiling = *import.options.ceiling;
        ceilingStated = true;
    }
    const std::string ceiling = fmt::format("{:#x} ({})", info.limits.ceiling, formatSize(info.limits.ceiling));
    if (!bitsStated && info.process.bits) {
        info.warn(WarningCode::InferredAddressSpace,
                  ceilingStated
                      ? fmt::format("The source does not state the bitness of the process, so {} bits is inferred "
                                    "from its addresses.",
                                    *info.process.bits)
                      : fmt::format("The source states neither the bitness of the process nor where its address "
                                    "space ends, so {} bits and a ceiling of {} are inferred from its addresses.",
                                    *info.process.bits, ceiling));
    } else if (!ceilingStated) {
        info.warn(WarningCode::InferredAddressSpace,
                  fmt::format("The source does not state {}where the address space ends, so a ceiling of "
                              "{} is inferred from its addresses.",
                              bitsStated ? "" : "the bitness of the process or ", ceiling));
    }
    import.result.inferred = import.result.inferred || !bitsStated || !ceilingStated;
}

void addCapture(Import& import, Result<CapturePtr> capture, const RangeSet& unknown, std::vector<StatedName> names) {
    if (capture && (!names.empty() || !unknown.within((*capture)->limits().space()).empty())) {
        std::ranges::stable_sort(names, {}, &StatedName::range);
        Address end = 0;
        std::erase_if(names, [&](const StatedName& name) {
            return name.range.start < std::exchange(end, std::max(end, name.range.end));
        });
        capture = amended(std::move(*capture), unknown, names);
    }
    if (!capture) {
        throw Refusal(capture.error().message);
    }
    if (import.result.captures.size() == mostListings) {
        throw Refusal(fmt::format("it holds more than {} listings, which is the limit", formatCount(mostListings)));
    }
    import.result.captures.push_back(std::move(*capture));
}

void addCaptureWithoutLayout(Import& import, CaptureInfo info, const std::string& why) {
    if (const auto bits = chosenBits(import.options)) {
        info.process.bits = bits;
    }
    const Address usualCeiling = info.process.bits == 32 ? end32Bit : Address{1} << 47;
    info.limits.ceiling = import.options.ceiling.value_or(info.limits.ceiling > 0 ? info.limits.ceiling : usualCeiling);
    info.warn(WarningCode::UnknownFreeSpace, why);
    addCapture(import, CaptureBuilder(std::move(info)).finish(), RangeSet(outside({})));
}

std::vector<Range> outside(const RangeSet& set) {
    std::vector<Range> gaps{{0, highestCeiling}};
    for (const Range range : set.ranges()) {
        gaps.back().end = range.start;
        gaps.push_back({range.end, highestCeiling});
    }
    return gaps;
}

} // namespace fragscope::formats
