#pragma once

#include "app/gui/common/job.h"
#include "engine/analysis/usage/search.h"
#include "engine/model/process.h"

#include <QLineEdit>

class QLabel;

namespace fragscope::gui {

class ViewState;

/// Goes to an address, module or file. Each further Enter goes to the next match.
class SearchBox : public QLineEdit {
    Q_OBJECT

public:
    explicit SearchBox(ViewState& viewState, QWidget* parent = nullptr);

private:
    void search();
    void goTo(const std::vector<Range>& matches);

    ViewState& viewState_;
    QLabel* outcome_;
    std::size_t nextMatch_ = 0;
    /// The process on screen. A search means nothing for the next one.
    Process process_;
    Job job_;
};

} // namespace fragscope::gui
