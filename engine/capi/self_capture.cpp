#include "engine/capi/self_capture.h"

#include "engine/model/capture_builder.h"

namespace fragscope::capi {
namespace {

Counters zeroed(Counters counters) {
    counters.clampTo(0);
    return counters;
}

PageSet pagesOutside(const PageSet& pages, Range excluded) {
    PageSet kept;
    for (const auto& [range, state] : pages.runs()) {
        kept.add({range.intersection({0, excluded.start}), state});
        kept.add({range.intersection({excluded.end, range.end}), state});
    }
    return kept;
}

/// While the library's fiber runs, Windows reports it as the thread's stack, which leaves the real stack unlabelled.
void nameAsStack(Region& region, const Region& fiber) {
    region.role = region.role == Role::Guard ? Role::Guard : Role::Stack;
    region.threadId = fiber.threadId;
    region.label = fiber.label;
}

} // namespace

Result<CapturePtr> without(const OwnMemory& own, const Capture& capture) {
    const Module* const module = capture.moduleAt(own.code);
    const Range code = module ? module->range : Range{};
    const bool onFiber = capture.traits().hasFibers;
    const Range fiber = onFiber ? capture.allocationAt(own.stack) : Range{};
    const Range callerStack = onFiber ? capture.allocationAt(own.callerStack) : Range{};
    const auto isOwn = [&](const Region& region) {
        return region.isUsed() && (fiber.contains(region.range) || !own.heap.within(region.range).empty());
    };

    CaptureInfo info = capture.info();
    for (const Region& region : capture.regions()) {
        if (isOwn(region) && info.usage.mappingCount && info.usage.data) {
            --*info.usage.mappingCount;
            *info.usage.data -= std::min(*info.usage.data, region.range.size());
        }
    }
    CaptureBuilder builder(std::move(info), capture);
    for (std::size_t i = 0; i < capture.regions().size(); ++i) {
        Region region = capture.regions()[i];
        if (callerStack.contains(region.range)) {
            nameAsStack(region, capture.regionHolding(own.stack));
        }
        if (!isOwn(region)) {
            builder.add(region, code.contains(region.range) ? zeroed(capture.counters(i)) : capture.counters(i));
        }
    }
    if (capture.pages()) {
        builder.setPages(pagesOutside(*capture.pages(), code));
    }
    return std::move(builder).finish();
}

} // namespace fragscope::capi
