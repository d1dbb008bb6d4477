#include "engine/scan/linux/cgroups.h"

#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/model/limits.h"
#include "engine/scan/linux/process_facts.h"

namespace fragscope {
namespace {

constexpr std::size_t mostMembersKept = 5;

/// Where a cgroup is, and where its files are.
struct CgroupPlace {
    GroupKind kind = GroupKind::CgroupV2;
    const Mount* mount = nullptr;
    std::string path;

    std::string folder() const { return mount->place + path.substr(mount->root == "/" ? 0 : mount->root.size()); }
    bool isTop() const { return path.size() <= mount->root.size(); }
    CgroupPlace parent() const { return {kind, mount, path.substr(0, std::max<std::size_t>(path.rfind('/'), 1))}; }
};

bool namesController(std::string_view list, std::string_view controller) {
    return std::ranges::count(splitAt(list, ','), controller) > 0;
}

/// A container may have only its own part of the hierarchy mounted. A path that starts with "/.." is outside the
/// cgroup namespace of this process.
bool reaches(const Mount& mount, std::string_view path) {
    return !path.starts_with("/..") && (mount.root == "/" || path == mount.root || path.starts_with(mount.root + '/'));
}

// Where both versions are mounted, a controller belongs to version 1 if that lists it.
std::optional<CgroupPlace> placeOf(const CgroupSearch& search, std::string_view controller) {
    std::optional<CgroupPlace> place;
    for (const std::string_view line : splitAt(search.membership, '\n')) {
        const std::string_view rest = line.substr(std::min(line.find(':') + 1, line.size()));
        const std::string_view controllers = rest.substr(0, rest.find(':'));
        if (namesController(controllers, controller) || (controllers.empty() && !place)) {
            place = {controllers.empty() ? GroupKind::CgroupV2 : GroupKind::CgroupV1, nullptr,
                     std::string(rest.substr(rest.find(':') + 1))};
        }
    }
    if (!place || !place->path.starts_with('/')) {
        return std::nullopt;
    }
    for (const Mount& mount : search.mounts) {
        const bool isOfKind = place->kind == GroupKind::CgroupV2
                                  ? mount.type == "cgroup2"
                                  : mount.type == "cgroup" && namesController(mount.options, controller);
        if (isOfKind && reaches(mount, place->path) &&
            (!place->mount || mount.root.size() <= place->mount->root.size())) {
            place->mount = &mount;
        }
    }
    return place->mount ? place : std::nullopt;
}

class CgroupFiles {
public:
    CgroupFiles(const ProcDir& proc, const CgroupPlace& place) : proc_(proc), folder_(place.folder() + '/') {}

    std::string text(const char* name) const { return proc_.read(folder_ + name).value_or(""); }
    /// Version 2 writes "max" for no limit, and version 1 a huge number.
    std::optional<Bytes> size(const char* name) const {
        const std::string word(trimmed(text(name)));
        const auto value = word == "max" ? unlimited : parseNumber<Bytes>(word);
        return value >= highestCeiling ? unlimited : value;
    }
    /// What a limit leaves, which is `unlimited` if its file is missing.
    Bytes left(const char* limit, const char* usage) const {
        const Bytes most = size(limit).value_or(unlimited);
        return most == unlimited ? unlimited : remainderOf(most, size(usage).value_or(0));
    }

private:
    const ProcDir& proc_;
    std::string folder_;
};

std::optional<std::uint64_t> entryOf(std::string_view text, std::string_view key) {
    return parseNumber<std::uint64_t>(wordAfter(text, std::string(key) + ' '));
}

/// The kernel counts shared memory as file cache, though it cannot drop it. It counts lazily freed pages as anonymous,
/// and keeps them on the lists of file pages, from which it reclaims.
void divideCharge(Readings<GroupFigure>& figures, std::string_view stat, GroupKind kind, Bytes ownLazilyFreed) {
    using enum GroupFigure;
    const bool isV1 = kind == GroupKind::CgroupV1;
    const auto entry = [&](const std::string& key) { return entryOf(stat, isV1 ? "total_" + key : key); };
    figures[Anonymous] = entry(isV1 ? "rss" : "anon");
    figures[SharedMemory] = entry("shmem");
    if (const auto files = entry(isV1 ? "cache" : "file")) {
        const Bytes cache = remainderOf(*files, figures.orZero(SharedMemory));
        const Bytes listed =
            entry("inactive_file") ? entry("inactive_file").value_or(0) + entry("active_file").value_or(0) : cache;
        figures[FileCache] = cache;
        figures[LazilyFreed] = std::max(ownLazilyFreed, remainderOf(listed, cache));
        figures[Reclaimable] =
            std::min(listed, cache) + figures.orZero(LazilyFreed) + entry("slab_reclaimable").value_or(0);
    }
}

Readings<GroupFigure> figuresOfV1(const CgroupFiles& files, const CgroupPlace& place, Bytes lazilyFreed,
                                  Bytes freeSwap) {
    using enum GroupFigure;
    Readings<GroupFigure> figures;
    const std::string stat = files.text("memory.stat");
    divideCharge(figures, stat, GroupKind::CgroupV1, lazilyFreed);
    figures[Limit] = files.size("memory.limit_in_bytes");
    // This one also covers the ancestors that a container cannot see.
    if (const auto inherited = entryOf(stat, "hierarchical_memory_limit");
        place.isTop() && inherited && *inherited < std::min(highestCeiling, figures[Limit].value_or(unlimited))) {
        figures[Limit] = inherited;
    }
    figures[Charged] = files.size("memory.usage_in_bytes");
    figures[Kernel] = files.size("memory.kmem.usage_in_bytes");
    figures[LimitHits] = files.size("memory.failcnt");
    figures[Kills] = entryOf(files.text("memory.oom_control"), "oom_kill");
    // The second limit is on RAM and swap together.
    const Bytes both = files.left("memory.memsw.limit_in_bytes", "memory.memsw.usage_in_bytes");
    figures[SwapRoom] =
        files.size("memory.swappiness") == 0U
            ? 0
            : std::min(freeSwap, remainderOf(both, remainderOf(figures.orZero(Limit), figures.orZero(Charged))));
    return figures;
}

Readings<GroupFigure> figuresOfV2(const CgroupFiles& files, Bytes lazilyFreed, Bytes swapRoom) {
    using enum GroupFigure;
    Readings<GroupFigure> figures;
    const std::string stat = files.text("memory.stat");
    divideCharge(figures, stat, GroupKind::CgroupV2, lazilyFreed);
    // The root has none of these files, and neither has a cgroup for which the controller is off.
    figures[Limit] = files.size("memory.max").value_or(unlimited);
    figures[ThrottleLimit] = files.size("memory.high").value_or(unlimited);
    figures[Charged] = files.size("memory.current");
    // Before Linux 5.18 there is no sum of the kernel's own memory.
    figures[Kernel] = entryOf(stat, "kernel");
    if (!figures[Kernel] && figures[Charged] && figures[FileCache]) {
        figures[Kernel] = remainderOf(figures.orZero(Charged), figures.orZero(Anonymous) + figures.orZero(FileCache) +
                                                                   figures.orZero(SharedMemory));
    }
    const std::string events = files.text("memory.events");
    figures[LimitHits] = entryOf(events, "max");
    figures[Throttles] = entryOf(events, "high");
    figures[Kills] = entryOf(events, "oom_kill");
    figures[SwapRoom] = swapRoom;
    return figures;
}

/// The limit on swap of any ancestor holds too. With a swappiness of 0, a cgroup never swaps to stay under its limit.
Bytes swapRoomOfV2(const ProcDir& proc, std::span<const CgroupPlace> line, Bytes freeSwap) {
    Bytes room = freeSwap > 0 && proc.readNumber("sys/vm/swappiness") != 0U ? freeSwap : 0;
    for (const CgroupPlace& place : line) {
        room = room == 0 ? 0 : std::min(room, CgroupFiles(proc, place).left("memory.swap.max", "memory.swap.current"));
    }
    return room;
}

void addOtherMembers(const CgroupSearch& search, const std::string& top, MemoryGroup& group) {
    for (std::vector<std::string> folders{top}; !folders.empty();) {
        const std::string folder = std::move(folders.back());
        folders.pop_back();
        for (const std::string& name : search.proc.foldersIn(folder)) {
            folders.push_back(folder);
            folders.back().append("/").append(name);
        }
        const std::string pids = search.proc.read(folder + "/cgroup.procs").value_or("");
        for (const std::string_view word : splitWords(pids)) {
            const Pid pid = parseNumber<Pid>(word).value_or(0);
            const std::string status =
                pid == search.pid ? "" : search.proc.read(std::to_string(pid) + "/status").value_or("");
            if (const auto resident = kibibytesAfter(status, "VmRSS:")) {
                group.others.push_back({pid, {}, *resident});
            }
        }
    }
    group.figures[GroupFigure::OtherProcesses] = group.others.size();
    std::ranges::stable_sort(group.others, std::greater(), &GroupMember::resident);
    group.others.resize(std::min(group.others.size(), mostMembersKept));
    for (GroupMember& member : group.others) {
        member.name = search.proc.folder(std::to_string(member.pid)).and_then(readStat).value_or(TaskStat{}).name;
    }
}

} // namespace

void readGroupTasks(const CgroupSearch& search, Readings<HostFigure>& host) {
    std::uint64_t fewestLeft = unlimited;
    for (auto place = placeOf(search, "pids"); place;
         place = place->isTop() ? std::nullopt : std::optional(place->parent())) {
        const CgroupFiles files(search.proc, *place);
        host[HostFigure::GroupTaskLimit] = host[HostFigure::GroupTaskLimit].value_or(unlimited);
        if (const std::uint64_t left = files.left("pids.max", "pids.current"); left < fewestLeft) {
            fewestLeft = left;
            host[HostFigure::GroupTaskLimit] = files.size("pids.max");
            host[HostFigure::GroupTasks] = files.size("pids.current");
        }
    }
}

std::optional<MemoryGroup> readMemoryGroup(const CgroupSearch& search) {
    using enum GroupFigure;
    const auto own = placeOf(search, "memory");
    if (!own || !search.proc.folder(own->folder())) {
        return std::nullopt;
    }
    std::vector<CgroupPlace> line{*own};
    while (!line.back().isTop()) {
        line.push_back(line.back().parent());
    }
    const bool isV1 = own->kind == GroupKind::CgroupV1;
    const Bytes freeSwap = kibibytesAfter(search.proc.read("meminfo").value_or(""), "SwapFree:").value_or(0);
    const Bytes swapRoom = isV1 ? freeSwap : swapRoomOfV2(search.proc, line, freeSwap);
    std::vector<MemoryGroup> groups;
    for (const CgroupPlace& place : line) {
        const CgroupFiles files(search.proc, place);
        groups.push_back({place.kind, place.path,
                          isV1 ? figuresOfV1(files, place, search.lazilyFreed, swapRoom)
                               : figuresOfV2(files, search.lazilyFreed, swapRoom)});
    }
    const auto tightest = std::ranges::min_element(groups, {}, [](const MemoryGroup& group) {
        return std::tuple(group.room().value_or(unlimited), group.limit().value_or(unlimited),
                          group.figures[ThrottleLimit].value_or(unlimited), !group.figures[Charged]);
    });
    MemoryGroup group = *tightest;
    // Version 1 counts a kill only where the victim was, and the cgroup that throttles may not be the one that kills.
    group.figures[Kills] = std::max(group.figures[Kills], groups.front().figures[Kills]);
    for (const MemoryGroup& other : groups) {
        if (other.figures[ThrottleLimit] < group.figures[ThrottleLimit]) {
            group.figures[ThrottleLimit] = other.figures[ThrottleLimit];
            group.figures[Throttles] = other.figures[Throttles];
        }
    }
    if (search.withOthers && (group.limit() || group.figures[ThrottleLimit].value_or(unlimited) != unlimited)) {
        addOtherMembers(search, line[tightest - groups.begin()].folder(), group);
    }
    return group;
}

} // namespace fragscope
