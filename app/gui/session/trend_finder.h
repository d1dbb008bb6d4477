#pragma once

#include "app/gui/common/job.h"
#include "app/gui/session/document.h"

#include <QTimer>

namespace fragscope::gui {

/// Finds what has grown steadily in the history before each shown capture. This needs several more captures, so the
/// result arrives a little later.
class TrendFinder : public QObject {
    Q_OBJECT

public:
    explicit TrendFinder(const Document& document, QObject* parent = nullptr);

    /// Null if nothing grows, or if the result is not ready yet.
    std::shared_ptr<const Finding> trendOf(const OpenCapture& open) const;

Q_SIGNALS:
    void found();

private:
    struct Trend {
        CapturePtr upTo;
        std::shared_ptr<const Finding> finding;
    };

    const History* historyBehind(const OpenCapture& open) const;
    void findNext();

    const Document& document_;
    std::map<CaptureId, Trend> trends_;
    Job job_;
    QTimer rest_;
};

} // namespace fragscope::gui
