#include "engine/import/linux/capture.h"

#include "engine/model/capture_builder.h"

#include <fmt/format.h>

#include <utility>

namespace fragscope {
namespace {

Role roleByName(std::string_view name) {
    if (name == "[heap]") {
        return Role::Heap;
    }
    if (name.starts_with("[stack")) {
        return Role::Stack;
    }
    // Any other bracketed name belongs to the kernel. They are not listed, because new kernels keep adding names.
    return name.starts_with('[') && !name.starts_with("[anon") ? Role::System : Role::None;
}

/// True for a file directly in a system library folder, or in its subfolder for one processor. Applications keep their
/// libraries in folders of their own.
bool isSystemLibrary(std::string_view path) {
    const std::string_view folder = path.substr(0, path.rfind('/'));
    const std::string_view root = folder.substr(folder.starts_with("/usr/") ? 4 : 0);
    const bool isForProcessor = root.starts_with("/lib/") && root.find("-linux-") != std::string_view::npos &&
                                root.find('/', 5) == std::string_view::npos;
    return path == "[vdso]" || root == "/lib" || root == "/lib32" || root == "/lib64" || isForProcessor;
}

std::string_view sectionOf(const Mapping& mapping, bool fromFile) {
    if (!mapping.protectionKnown) {
        return {};
    }
    if (mapping.protection.execute) {
        return "code";
    }
    if (!mapping.protection.accessible()) {
        return "padding";
    }
    if (!fromFile) {
        return ".bss";
    }
    return mapping.protection.write ? "data" : "read-only data";
}

/// Removes from `rest` the share of a mapping's counters that belongs to its first `size` bytes. `pages` was counted a
/// moment later than the mapping, so each share is clamped to what is possible. The shares still add up exactly.
Counters takeShare(Counters& rest, Bytes restSize, Bytes size, const PageCounts& pages) {
    Counters share;
    const auto take = [&](Counter counter, Bytes estimate) {
        if (const auto total = rest[counter]) {
            const Bytes least = *total - std::min(*total, restSize - size);
            const Bytes value = std::max(least, std::min({estimate, size, *total}));
            share.set(counter, value);
            rest.set(counter, *total - value);
        }
    };
    const Bytes allShared = rest.orZero(Counter::Shared);
    const Bytes shareOfShared = remainderOf(rest.orZero(Counter::Proportional), rest.orZero(Counter::Private));
    take(Counter::Resident, pages.resident);
    const Bytes resident = share[Counter::Resident].value_or(0);
    take(Counter::Private, std::min(resident, pages.exclusive));
    take(Counter::Shared, resident - std::min(resident, share[Counter::Private].value_or(0)));
    for (const Counter counter :
         {Counter::Dirty, Counter::Locked, Counter::Huge, Counter::HugeBlank, Counter::Anonymous}) {
        take(counter, resident);
    }
    // The kernel does not say which pages are lazily freed, or how many users each shared page has.
    take(Counter::LazilyFreed, remainderOf(rest.orZero(Counter::LazilyFreed), rest.orZero(Counter::Resident)));
    take(Counter::Proportional,
         share.orZero(Counter::Private) +
             scaledDown(share.orZero(Counter::Shared), shareOfShared, std::max<Bytes>(allShared, 1)));
    take(Counter::Swapped, pages.swapped);
    take(Counter::Charged, size);
    return share;
}

std::size_t gapsAmong(std::span<const Mapping> mappings) {
    Address end = 0;
    return std::ranges::count_if(mappings,
                                 [&end](const Mapping& m) { return std::exchange(end, m.range.end) != m.range.start; });
}

class MappingClassifier {
public:
    MappingClassifier(CaptureInfo info, const ProcMaps& maps, const LinuxFindings& findings)
        : maps_(maps), findings_(findings), pid_(info.process.pid), ceiling_(info.limits.ceiling),
          images_(findings.images), stacks_(findings.stacks), builder_(std::move(info)) {
        for (const Backing& backing : maps.backings) {
            templates_.push_back(templateFor(backing));
        }
        builder_.reserve(maps.mappings.size() + gapsAmong(maps.mappings) + 2 * (images_.size() + stacks_.size()) + 1,
                         maps.counters.empty() ? Detail::Layout : Detail::Counters);
    }

    Result<CapturePtr> run() && {
        const Counters none;
        for (std::size_t i = 0; i < maps_.mappings.size() && maps_.mappings[i].range.end <= ceiling_; ++i) {
            addMapping(maps_.mappings[i], maps_.counters.empty() ? none : maps_.counters[i]);
        }
        for (const FoundImage& image : findings_.images) {
            builder_.add(Module{.range = image.range,
                                .path = templates_[image.backing].owner,
                                .buildId = builder_.intern(findings_.buildIdOf ? findings_.buildIdOf(image) : ""),
                                .isSystem = isSystemLibrary(maps_.backings[image.backing].name)});
        }
        return std::move(builder_).finish();
    }

private:
    /// A region with only the fields that follow from the backing.
    Region templateFor(const Backing& backing) {
        Region region{.role = roleByName(backing.name), .ownerIsFile = backing.isFile()};
        const bool anonymous = backing.inode == 0 && !region.ownerIsFile && region.role != Role::System;
        region.kind = anonymous || backing.name == "/dev/zero" ? Kind::Private : Kind::Mapped;
        region.fileIsInMemory = region.ownerIsFile && (backing.onMemoryFileSystem || backing.name.starts_with("/dev/"));
        region.owner = builder_.intern(backing.name);
        if (backing.deleted) {
            region.label = builder_.intern("deleted");
        } else if (backing.name == "[stack]" && pid_) {
            labelAsStack(region, Role::Stack, *pid_);
        }
        return region;
    }

    void addMapping(const Mapping& mapping, const Counters& counters) {
        if (const Region region = firstRegionOf(mapping, mapping.range); region.range == mapping.range) {
            builder_.add(region, counters);
        } else {
            addInParts(mapping, region, counters);
        }
    }

    void addInParts(const Mapping& mapping, Region part, Counters rest) {
        while (part.range.end < mapping.range.end) {
            const bool asksForPages = findings_.countPages && rest.anyKnown();
            builder_.add(part, takeShare(rest, mapping.range.end - part.range.start, part.range.size(),
                                         asksForPages ? findings_.countPages(part.range) : PageCounts()));
            part = firstRegionOf(mapping, {part.range.end, mapping.range.end});
        }
        builder_.add(part, rest);
    }

    Region firstRegionOf(const Mapping& mapping, Range rest) {
        Region region = templates_[mapping.backing];
        region.range = rest;
        region.protection = mapping.protectionKnown ? std::optional(mapping.protection) : std::nullopt;
        if (const auto markers =
                maps_.guardMarkers.empty() ? std::span<const Range>() : maps_.guardMarkers.within(rest);
            !markers.empty()) {
            const bool isMarker = markers.front().contains(rest.start);
            region.range.end = std::min(rest.end, isMarker ? markers.front().end : markers.front().start);
            region.protection = isMarker ? Protection() : region.protection;
        }
        region.state = region.protection && !region.protection->accessible() ? State::Reserved : State::Committed;
        region.shared = mapping.shared;
        region.wantsHugePages = mapping.wantsHugePages;
        region.growsDown = mapping.growsDown && rest.start == mapping.range.start;
        if (mapping.shared) {
            region.kind = Kind::Mapped;
        }
        if (region.kind == Kind::Mapped) {
            region.fileOffset = mapping.offset + (rest.start - mapping.range.start);
        }
        region.allocationBase = continuesPreviousView(region) ? builder_.regions().back().allocationBase : rest.start;
        if (!claimForImage(region, mapping)) {
            claimForStack(region);
        }
        return region;
    }

    /// A change of protection splits one view of a file into several mappings.
    bool continuesPreviousView(const Region& region) const {
        if (region.kind != Kind::Mapped || builder_.regions().empty()) {
            return false;
        }
        const Region& previous = builder_.regions().back();
        return previous.kind == Kind::Mapped && region.owner == previous.owner &&
               region.range.start == previous.range.end && region.shared == previous.shared &&
               region.fileOffset == previous.fileOffset + previous.range.size();
    }

    bool claimForImage(Region& region, const Mapping& mapping) {
        while (!images_.empty() && images_.front().range.end <= region.range.start) {
            images_ = images_.subspan(1);
        }
        if (images_.empty() || !images_.front().range.contains(region.range.start)) {
            return false;
        }
        const FoundImage& image = images_.front();
        const bool fromFile = mapping.backing == image.backing;
        // Other mappings can land in the gaps between segments. Some loaders reserve the gaps, which is padding.
        const bool usesAGap =
            region.state == State::Committed && itemAt(image.gaps.ranges(), region.range.start) != nullptr;
        if (!fromFile && (region.kind != Kind::Private || usesAGap)) {
            return false;
        }
        const Region& file = templates_[image.backing];
        region.range.end = std::min(region.range.end, image.range.end);
        region.allocationBase = image.range.start;
        region.kind = Kind::Image;
        region.role = file.role;
        region.owner = file.owner;
        region.ownerIsFile = file.ownerIsFile;
        region.fileIsInMemory = file.fileIsInMemory;
        region.label = file.label;
        region.section = builder_.intern(sectionOf(mapping, fromFile));
        return true;
    }

    void claimForStack(Region& region) {
        while (!stacks_.empty() && stacks_.front().range.end <= region.range.start) {
            stacks_ = stacks_.subspan(1);
        }
        if (stacks_.empty()) {
            return;
        }
        const FoundStack& stack = stacks_.front();
        const bool isGuard = stack.guard.contains(region.range.start);
        if (isGuard || stack.range.contains(region.range.start)) {
            region.range.end = std::min(region.range.end, stack.range.end);
            region.allocationBase = stack.guard.empty() ? region.range.start : stack.guard.start;
            labelAsStack(region, isGuard ? Role::Guard : Role::Stack, stack.threadId);
        }
    }

    void labelAsStack(Region& region, Role role, std::uint32_t threadId) {
        region.role = role;
        region.threadId = threadId;
        region.label =
            builder_.internStack(fmt::format("{} of thread {}", nameOf(role), threadId),
                                 role == Role::Stack && findings_.nameOfThread ? findings_.nameOfThread(threadId) : "");
    }

    const ProcMaps& maps_;
    const LinuxFindings& findings_;
    std::optional<Pid> pid_;
    Address ceiling_;
    /// The images and stacks that end above the current address. Earlier ones are dropped as the mappings are visited.
    std::span<const FoundImage> images_;
    std::span<const FoundStack> stacks_;
    CaptureBuilder builder_;
    std::vector<Region> templates_;
};

} // namespace

Result<CapturePtr> linuxCapture(CaptureInfo info, const ProcMaps& maps, const LinuxFindings& findings) {
    const Address ceiling = info.limits.ceiling;
    const std::size_t count =
        std::ranges::partition_point(maps.mappings, [=](const Mapping& m) { return m.range.end <= ceiling; }) -
        maps.mappings.begin();
    // A log may state more mappings than it lists.
    info.usage.mappingCount = std::max<std::uint64_t>(count, info.usage.mappingCount.value_or(0));
    for (const Mapping& mapping : std::span(maps.mappings).subspan(count)) {
        info.kernelRanges.push_back(mapping.range);
    }
    if (maps.changedWhileRead) {
        info.warn(WarningCode::ChangedDuringScan,
                  "The process was remapping during the scan, so the map joins moments that are "
                  "a few milliseconds apart.");
    }
    return MappingClassifier(std::move(info), maps, findings).run();
}

} // namespace fragscope
