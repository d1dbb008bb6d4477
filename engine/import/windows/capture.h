#pragma once

#include "engine/base/result.h"
#include "engine/import/windows/pe_headers.h"
#include "engine/import/windows/structures.h"
#include "engine/model/capture.h"

#include <map>

namespace fragscope {

/// The file behind an image or a mapped view.
struct WindowsFile {
    std::string path;
    std::optional<PeHeaders> headers;
    /// The headers came from memory, where the loader overwrites the preferred base.
    bool headersAreFromMemory = false;
    bool isSystem = false;
    std::string version;
    std::string company;
    std::string description;
    std::string pdbSignature;
};

struct WindowsFindings {
    /// Keyed by allocation base.
    std::map<Address, WindowsFile> files;
    std::vector<Landmark> landmarks;
    std::optional<WorkingSet> workingSet;
    /// Counters that a listing states, keyed by the start of the block.
    std::map<Address, Counters> counters;
};

/// The limits that follow from the program's bitness and large-address-aware flag. `systemTop` is where a 64-bit
/// address space ends. If the flag is unknown, committed memory above 2 GiB shows that it is set.
Limits windowsLimits(const Process& process, Address systemTop, WindowsBlocks blocks);

/// Names the blocks, and splits them where a section or landmark ends. Memory above the ceiling is left out.
Result<CapturePtr> windowsCapture(CaptureInfo info, WindowsBlocks blocks, const WindowsFindings& findings);

} // namespace fragscope
