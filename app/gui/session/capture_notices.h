#pragma once

#include "app/gui/session/capturer.h"

#include <set>

namespace fragscope::gui {

/// Maintains the banners about the captures on screen: their warnings, a file that may be incomplete, an inferred
/// address space, a heap that may not be read, and errors from their process. A dismissed banner does not return for
/// the same capture.
class CaptureNotices : public QObject {
    Q_OBJECT

public:
    CaptureNotices(const Document& document, const Targets& targets, Notices& notices, Capturer& capturer,
                   QObject* parent = nullptr);

private:
    /// A capture's id and the text of its banner. An error or a denial from a process applies to all its captures, and
    /// has id 0.
    using Remark = std::pair<CaptureId, QString>;

    Remark remarkOn(const OpenCapture& open, Topic topic) const;
    void addButtonFor(const OpenCapture& open, Topic topic, Notice& notice) const;
    void update();
    void update(Topic topic);

    const Document& document_;
    const Targets& targets_;
    Notices& notices_;
    Capturer& capturer_;
    std::map<Topic, std::vector<Remark>> posted_;
    std::set<Remark> dismissed_;
};

} // namespace fragscope::gui
