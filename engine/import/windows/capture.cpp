#include "engine/import/windows/capture.h"

#include "engine/model/capture_builder.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

/// The allocation granularity. Windows also keeps this much unavailable at each end of an address space.
constexpr Bytes granularity = 64 * kibibyte;
constexpr Address smallTop = 2 * gibibyte - granularity;
constexpr Address largeTop32 = 4 * gibibyte - granularity;

class BlockClassifier {
public:
    BlockClassifier(CaptureInfo info, WindowsBlocks blocks, const WindowsFindings& findings)
        : blocks_(blocks), findings_(findings), landmarks_(findings.landmarks), space_(info.limits.space()),
          pageSize_(info.limits.pageSize), builder_(std::move(info)) {}

    Result<CapturePtr> run() && {
        for (const Region& block : blocks_) {
            const auto found = findings_.files.find(block.allocationBase);
            const WindowsFile* const file = found == findings_.files.end() ? nullptr : &found->second;
            if (block.kind == Kind::Image && block.range.start == block.allocationBase &&
                space_.contains(block.range.start)) {
                addModule(allocationAt(blocks_, block.range.start).intersection(space_), file ? *file : WindowsFile());
            }
            for (Range rest = block.range.intersection(space_); !rest.empty();) {
                Region region = block;
                region.range = rest;
                if (file) {
                    nameAfterFile(region, *file);
                }
                nameAfterLandmark(region);
                builder_.add(region, countersOf(region));
                rest.start = region.range.end;
            }
        }
        return std::move(builder_).finish();
    }

private:
    Counters countersOf(const Region& region) const {
        if (const auto listed = findings_.counters.find(region.range.start); listed != findings_.counters.end()) {
            return listed->second;
        }
        if (!findings_.workingSet) {
            return {};
        }
        Counters counters = findings_.workingSet->countersOf(region.range);
        counters.set(Counter::Charged, isPrivateCommit(region) ? region.range.size() : 0);
        return counters;
    }

    void addModule(Range range, const WindowsFile& file) {
        Module module{.range = range,
                      .path = builder_.intern(file.path),
                      .version = builder_.intern(file.version),
                      .company = builder_.intern(file.company),
                      .description = builder_.intern(file.description),
                      .buildId = builder_.intern(file.pdbSignature),
                      .isSystem = file.isSystem};
        if (file.headers) {
            module.aslr = file.headers->aslr;
            module.preferredBase =
                file.headersAreFromMemory ? std::nullopt : std::optional(file.headers->preferredBase);
        }
        builder_.add(module);
    }

    void nameAfterFile(Region& region, const WindowsFile& file) {
        region.owner = builder_.intern(file.path);
        region.ownerIsFile = !file.path.empty();
        if (region.kind != Kind::Image || !file.headers) {
            return;
        }
        // A page that several sections share is named after the last section that starts at or before it.
        const auto& sections = file.headers->sections;
        const auto next =
            std::ranges::upper_bound(sections, region.range.start - region.allocationBase, {}, &PeSection::offset);
        region.section = builder_.intern(next == sections.begin() ? "headers" : std::prev(next)->name);
        // A damaged offset can wrap round, and must not leave the region empty.
        const Address end = next == sections.end() ? 0 : alignUp(region.allocationBase + next->offset, pageSize_);
        if (end > region.range.start) {
            region.range.end = std::min(region.range.end, end);
        }
    }

    void nameAfterLandmark(Region& region) {
        while (!landmarks_.empty() && landmarks_.front().range.end <= region.range.start) {
            landmarks_ = landmarks_.subspan(1);
        }
        if (landmarks_.empty()) {
            return;
        }
        const Landmark& landmark = landmarks_.front();
        if (region.range.start < landmark.range.start) {
            region.range.end = std::min(region.range.end, landmark.range.start);
            return;
        }
        region.range.end = std::min(region.range.end, landmark.range.end);
        region.threadId = landmark.threadId;
        const bool guardsStack = region.role == Role::Guard && landmark.role == Role::Stack && landmark.threadId != 0;
        region.role = guardsStack ? Role::Guard : landmark.role;
        region.label = guardsStack ? builder_.intern(fmt::format("guard of thread {}", landmark.threadId))
                                   : builder_.internStack(landmark.label, landmark.threadName);
    }

    WindowsBlocks blocks_;
    const WindowsFindings& findings_;
    /// The landmarks that end above the current address. Earlier ones are dropped as the blocks are visited.
    std::span<const Landmark> landmarks_;
    Range space_;
    Bytes pageSize_;
    CaptureBuilder builder_;
};

} // namespace

Limits windowsLimits(const Process& process, Address systemTop, WindowsBlocks blocks) {
    Limits limits{.floor = granularity,
                  .ceiling = process.bits == 32 ? largeTop32 : systemTop,
                  .granularity = granularity,
                  .data = unlimited,
                  .mappingCount = unlimited,
                  .commitPerRequest = unlimited};
    const bool usesHighAddresses = std::ranges::any_of(blocks, [&](const Region& block) {
        return block.state == State::Committed && block.range.overlaps({2 * gibibyte, limits.ceiling});
    });
    if (process.largeAddressAware.value_or(process.bits != 32 || usesHighAddresses)) {
        return limits;
    }
    // A 64-bit program that is not large address aware gets memory below 2 GiB, but its system DLLs may lie above.
    if (process.bits != 32 && usesHighAddresses) {
        limits.searchWindows = {{limits.floor, smallTop}};
    } else {
        limits.ceiling = smallTop;
    }
    return limits;
}

Result<CapturePtr> windowsCapture(CaptureInfo info, WindowsBlocks blocks, const WindowsFindings& findings) {
    return BlockClassifier(std::move(info), blocks, findings).run();
}

} // namespace fragscope
