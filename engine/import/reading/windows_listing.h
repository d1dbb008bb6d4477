#pragma once

#include "engine/import/reading/readers.h"
#include "engine/import/reading/row_log.h"
#include "engine/import/windows/capture.h"
#include "engine/memory/dump_memory.h"

namespace fragscope::formats {

struct WindowsRow {
    /// With a role and a thread, if the source names them.
    Region block;
    /// 0 in a dump.
    std::size_t line = 0;
    std::string label;
    Counters counters;

    Range& range() { return block.range; }
    Range range() const { return block.range; }
};

struct StackPointer {
    std::uint32_t threadId = 0;
    Address address = 0;
};

/// What a dump or a text says of one Windows process, gathered in any order and then classified like a live scan.
/// No row is ever split, so each region is one that the user can find in the source.
class WindowsListing {
public:
    WindowsRow& add(const Region& block, std::size_t line = 0);
    /// For a module of which only the extent is known.
    void addModule(Range range, std::string_view path, std::size_t line = 0);
    void addFree(Range range);
    bool empty() const { return rows_.empty(); }

    /// Adds the capture, if there was any row, and starts afresh.
    void finish(Import& import);

    /// Its width, flag and limits are set only where they are stated.
    CaptureInfo info;
    /// By allocation base.
    std::map<Address, WindowsFile> files;
    std::vector<WindowsThread> threads;
    std::vector<StackPointer> stackPointers;
    /// The target's bytes, where a dump has them.
    std::shared_ptr<const DumpMemory> memory = std::make_shared<const DumpMemory>();
    RowLog log;
    /// The source lists all that is used. Otherwise only what it calls free is free.
    bool gapsAreFree = false;
    /// A 32-bit process on 64-bit Windows. Its modules show that too, if they are listed.
    bool isWow64 = false;
    /// The reader has said why gaps are unknown.
    bool explainsGaps = false;

private:
    void settleLimits(Import& import, WindowsBlocks blocks);
    std::vector<Landmark> landmarksOf(WindowsBlocks blocks) const;
    RangeSet unknownSpace(WindowsBlocks blocks);

    std::vector<WindowsRow> rows_;
    std::vector<Range> free_;
};

} // namespace fragscope::formats
