#pragma once

#include "app/gui/panels/panel.h"

class QLabel;
class QPlainTextEdit;
class QPushButton;

namespace fragscope::gui {

/// Read-only SQL over the active capture. The rows of the result are linked to the map.
class SqlPanel : public Panel {
    Q_OBJECT

public:
    explicit SqlPanel(ViewState& viewState, QWidget* parent = nullptr);

protected:
    /// A result stays as it is until the query is run again.
    void present(const ScenePtr& /*scene*/, const Scene::Side& /*side*/) override {}

private:
    QMenu* makeExamples();
    void run();

    QPlainTextEdit* editor_;
    QPushButton* runButton_;
    QLabel* outcome_;
    TableWidget* table_;
    Job job_;
};

} // namespace fragscope::gui
