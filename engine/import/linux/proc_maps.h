#pragma once

#include "engine/base/result.h"
#include "engine/model/counters.h"
#include "engine/model/protection.h"

#include <unordered_map>

namespace fragscope {

/// What a mapping maps: a file, or memory with or without a name. Many mappings can share one backing.
struct Backing {
    std::string name;
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    /// The file was deleted. Set by code that can tell the kernel's " (deleted)" from a name that really ends that way.
    bool deleted = false;
    /// `name` is a bare file name, from a listing that leaves out folders.
    bool lacksFolder = false;
    /// It lies on tmpfs or the like. Set by code that knows the mounts.
    bool onMemoryFileSystem = false;

    /// Also false for shared anonymous and zero-filled memory, which the kernel names as if it were a file.
    bool isFile() const;
};

/// One line of maps.
struct Mapping {
    Range range;
    Bytes offset = 0;
    /// An index into ProcMaps::backings.
    std::uint32_t backing = 0;
    Protection protection;
    bool shared = false;
    bool growsDown = false;
    bool wantsHugePages = false;
    /// The kernel says that it may have guard markers, or it was mapped as a stack.
    bool mayHaveGuardMarkers = false;
    /// False if the dump or listing does not state the protection.
    bool protectionKnown = true;

    /// True for private anonymous memory that has no name.
    bool isNameless() const { return backing == 0; }
};

struct ProcMaps {
    /// The mappings are sorted by address and do not overlap.
    std::vector<Mapping> mappings;
    /// One entry for each mapping if the text was smaps, otherwise empty.
    std::vector<Counters> counters;
    /// The sums of the counters in all lines that the parser read.
    Counters sums;
    /// The first entry stands for anonymous memory that has no name.
    std::vector<Backing> backings{Backing{}};
    /// The pages inside anonymous mappings that are guard markers. Only a scan can tell.
    RangeSet guardMarkers;
    /// True if lines overlapped, which shows that the process changed its mappings while they were being read.
    bool changedWhileRead = false;

    const Backing& backingOf(const Mapping& mapping) const { return backings[mapping.backing]; }
    const Mapping* mappingAt(Address address) const;
};

/// Gives each distinct backing one index in ProcMaps::backings.
class BackingIndex {
public:
    using Make = Backing(std::string_view name, std::uint64_t device, std::uint64_t inode);

    /// Returns the backing's index. `make` is called only if the backing is new.
    std::uint32_t find(ProcMaps& maps, std::string_view name, std::uint64_t device, std::uint64_t inode, Make* make);

private:
    std::unordered_map<std::string, std::uint32_t> places_;
};

/// Adds the value of an smaps key, such as "Rss", to the counters that it belongs to, if any.
void addSmapsValue(Counters& counters, std::string_view key, Bytes value);
/// Applies the flags of a VmFlags line. Each flag must have a space before it.
void applyVmFlags(std::string_view flags, const Backing& backing, Mapping& mapping, Counters& counters);

/// Parses /proc/PID/maps or smaps. The text may be fed in pieces of any size.
class ProcMapsParser {
public:
    /// Fails at the first line that is neither a mapping nor a counter.
    Result<void> feed(std::string_view text);
    Result<ProcMaps> finish() &&;

    Bytes mappedBytes() const { return mappedBytes_; }

private:
    std::string_view& skipZeros(std::string_view& text);
    Result<void> readLine(std::string_view line);
    bool readMapping(std::string_view line);
    bool readCounter(std::string_view line);
    void makeWayFor(Range range);
    std::uint32_t backingIndex(std::string_view name, std::uint64_t device, std::uint64_t inode);

    ProcMaps maps_;
    BackingIndex backings_;
    /// The counters that the first mapping had, all set to zero. It is set once that mapping has been read completely.
    std::optional<Counters> zeros_;
    std::string unfinishedLine_;
    std::size_t lineNumber_ = 0;
    Bytes mappedBytes_ = 0;
};

} // namespace fragscope
