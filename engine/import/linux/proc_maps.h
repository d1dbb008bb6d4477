#pragma once

#include "engine/base/result.h"
#include "engine/model/counters.h"
#include "engine/model/protection.h"

#include <unordered_map>

namespace fragscope {

/// What a mapping maps: a file, or memory with or without a name. Many mappings share one.
struct Backing {
    std::string name;
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    /// Set by whoever can tell the kernel's " (deleted)" from a name that really ends so.
    bool deleted = false;
    /// The name is that of a file, from a listing that leaves out folders.
    bool lacksFolder = false;

    /// False also for shared and zero-filled memory, which the kernel names as if it were a file.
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
    /// Some dumps and listings do not say.
    bool protectionKnown = true;

    /// Private, with neither a file nor a name.
    bool isNameless() const { return backing == 0; }
};

struct ProcMaps {
    /// Sorted and apart.
    std::vector<Mapping> mappings;
    /// One for each mapping if the text was smaps, else none.
    std::vector<Counters> counters;
    /// The first is that of nameless memory.
    std::vector<Backing> backings{Backing{}};
    /// Lines overlapped, which shows that the process was remapping while they were written.
    bool changedWhileRead = false;

    const Backing& backingOf(const Mapping& mapping) const { return backings[mapping.backing]; }
    const Mapping* mappingAt(Address address) const;
};

/// Gives each distinct backing one place in ProcMaps::backings.
class BackingIndex {
public:
    using Make = Backing(std::string_view name, std::uint64_t device, std::uint64_t inode);

    /// `make` is called only for one that is new.
    std::uint32_t find(ProcMaps& maps, std::string_view name, std::uint64_t device, std::uint64_t inode, Make* make);

private:
    std::unordered_map<std::string, std::uint32_t> places_;
};

/// Adds the value of an smaps key, such as "Rss", to the counters that it belongs to, if any.
void addSmapsValue(Counters& counters, std::string_view key, Bytes value);
/// Takes in the words of a VmFlags line, each with a space before it.
void applyVmFlags(std::string_view flags, const Backing& backing, Mapping& mapping, Counters& counters);

/// Reads /proc/PID/maps or smaps, in pieces of any size.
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
    /// The counters that the first mapping had, once it is whole.
    std::optional<Counters> zeros_;
    std::string unfinishedLine_;
    std::size_t lineNumber_ = 0;
    Bytes mappedBytes_ = 0;
};

} // namespace fragscope
