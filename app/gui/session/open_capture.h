#pragma once

#include "engine/analysis/traces/moment.h"
#include "engine/model/contents.h"

#include <functional>

namespace fragscope::gui {

using CaptureId = int;
using HistoryId = int;

/// One capture of a history.
struct Moment {
    HistoryId history = 0;
    /// From the history's first capture, which is 0.
    std::size_t offset = 0;

    friend bool operator==(const Moment&, const Moment&) = default;
};

/// The capture file that something was opened from or last saved in.
struct Home {
    /// Empty if there is none.
    std::string path;
    /// What that file was allowed. Saving over it takes nothing away.
    Contents contents = Contents::LeftOut;
};

/// A listing does not state its width and ceiling, and the user can set them.
struct AddressSpaceChoice {
    /// What was inferred or set.
    std::string text;
    std::function<void()> change;
};

/// A capture in the window's list.
struct OpenCapture {
    CaptureId id = 0;
    CapturePtr capture;
    /// The user's name for it, or empty.
    std::string title;
    /// Closing would lose it, or its new title.
    bool unsaved = false;
    bool live = false;
    /// Otherwise it only marks a place on the timeline, and moves on with it.
    bool pinned = true;
    /// Set if a history holds it, and so saves it.
    std::optional<Moment> moment;
    TracedMomentPtr traced;
    Home home;
    /// About its source. The capture has its own too.
    std::vector<std::string> warnings;
    std::optional<AddressSpaceChoice> addressSpace;
};

} // namespace fragscope::gui
