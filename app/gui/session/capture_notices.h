#pragma once

#include "app/gui/session/targets.h"

#include <set>

namespace fragscope::gui {

/// Keeps the banners about captures to those that are shown: their warnings, a doubt about their file, an inferred
/// address space, and trouble with their process. A banner that is dismissed stays away for that capture.
class CaptureNotices : public QObject {
    Q_OBJECT

public:
    CaptureNotices(const Document& document, const Targets& targets, Notices& notices, QObject* parent = nullptr);

private:
    /// What a banner says, and about which capture. Trouble with a process is about all of its captures, and has 0.
    using Remark = std::pair<CaptureId, QString>;

    Remark remarkOn(const OpenCapture& open, Topic topic) const;
    void update();
    void update(Topic topic);

    const Document& document_;
    const Targets& targets_;
    Notices& notices_;
    std::map<Topic, std::vector<Remark>> posted_;
    std::set<Remark> dismissed_;
};

} // namespace fragscope::gui
