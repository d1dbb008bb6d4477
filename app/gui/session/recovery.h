#pragma once

#include "app/gui/session/capturer.h"

namespace fragscope::gui {

/// Offers to recover, one at a time, the spools of windows that ended without saving them, as in a crash.
class Recovery : public QObject {
    Q_OBJECT

public:
    Recovery(Capturer& capturer, Notices& notices, QObject* parent = nullptr);

    void lookForAbandoned();

private:
    struct Offer {
        std::shared_ptr<Spool> spool;
        QString text;
    };

    void offerNext();

    Capturer& capturer_;
    Notices& notices_;
    std::deque<Offer> offers_;
    Job job_;
};

} // namespace fragscope::gui
