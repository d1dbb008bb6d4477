#pragma once

#include "app/gui/common/job.h"
#include "app/gui/common/notices.h"
#include "app/gui/session/document.h"

#include <QTimer>

#include <set>

namespace fragscope::gui {

/// Keeps the document up to date with the files that a recorder or tracer is still writing.
class HistoryFollower : public QObject {
    Q_OBJECT

public:
    HistoryFollower(Document& document, Notices& notices, QObject* parent = nullptr);

private:
    std::vector<History> unfinished() const;
    void catchUp();

    Document& document_;
    Notices& notices_;
    std::set<HistoryId> unreadable_;
    Job job_;
    QTimer timer_;
};

} // namespace fragscope::gui
