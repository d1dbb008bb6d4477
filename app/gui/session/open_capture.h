#pragma once

#include "engine/analysis/traces/moment.h"
#include "engine/base/progress.h"
#include "engine/base/result.h"
#include "engine/heap/leak_check.h"
#include "engine/model/contents.h"
#include "engine/source/source_memory.h"

#include <functional>

namespace fragscope::gui {

using CaptureId = int;
using HistoryId = int;

/// One capture of a history.
struct Moment {
    HistoryId history = 0;
    /// The capture's index in the history, from 0.
    std::size_t offset = 0;

    friend bool operator==(const Moment&, const Moment&) = default;
};

/// The capture file that something was opened from or last saved in.
struct Home {
    /// Empty if there is no such file.
    std::string path;
    /// Whether the file may hold the programs' arguments. If it may, saving over it keeps them.
    Contents contents = Contents::LeftOut;
};

/// A listing does not state its bitness and ceiling, so the user can set them.
struct AddressSpaceChoice {
    /// Describes the bitness and ceiling that were inferred or set.
    std::string text;
    std::function<void()> change;
};

/// A capture in the window's list.
struct OpenCapture {
    CaptureId id = 0;
    CapturePtr capture;
    /// The user's name for it, or empty.
    std::string title;
    /// True if closing would lose the capture or its new title.
    bool unsaved = false;
    bool live = false;
    /// The capture is only the layout of a live process, and its counters are on their way.
    bool isArriving = false;
    /// An unpinned capture only marks the position on the timeline, and is replaced when that position moves.
    bool pinned = true;
    /// Set if the capture is part of a history. It is then saved with that history.
    std::optional<Moment> moment;
    TracedMomentPtr traced;
    Home home;
    /// Warnings about the source. The capture has warnings of its own too.
    std::vector<std::string> warnings;
    std::optional<AddressSpaceChoice> addressSpace;
    /// Set for a dump. It reads the dump again, with its heap, and may run on any thread.
    std::function<Result<CapturePtr>(LeakCheck, Progress&)> readDump;
    /// Set with `readDump`. It opens the dump again, for its bytes.
    std::function<Result<SourceMemory>(Progress&)> openDump;
};

} // namespace fragscope::gui
