#pragma once

#include "app/gui/panels/panel.h"
#include "app/gui/tables/table_pages.h"

class QLabel;

namespace fragscope::gui {

class FlamePage;
class Histogram;
class SourceView;

/// Lists the call sites that hold address space and heap, what they gained, the heap's pins and the failed calls, and
/// has the flame graph. The call stack of the selection is shown below.
class TracePanel : public Panel {
    Q_OBJECT

public:
    explicit TracePanel(ViewState& viewState, QWidget* parent = nullptr);

protected:
    void present(const ScenePtr& scene, const Scene::Side& side) override;

private:
    TablePages::Page addPage(TableStyle style);
    void presentChanges(const Scene& scene);
    QString headingText() const;
    void showHeading();
    /// `note` explains why there is no call stack, or why the stack covers only part of the selection.
    void showStack(std::vector<Frame> frames, const QString& note = {});
    /// The source of the selected frame takes the room of the histogram.
    void showSource();
    void showStackOfRows(const TableView& view);
    void showStackOfSelection(const QObject* origin);
    void selectSizes(Bytes least, Bytes limit);

    TracedMomentPtr moment_;
    QLabel* heading_;
    Histogram* histogram_;
    TablePages* pages_;
    TablePages::Page heapSites_;
    FlamePage* flame_;
    QAction* flameChoice_;
    TablePages::Page changes_;
    TablePages::Page sites_;
    TablePages::Page failures_;
    TablePages::Page pins_;
    TablePages::Page heaps_;
    QLabel* stackNote_;
    TableWidget* stack_;
    std::vector<Frame> frames_;
    SourceView* source_;
    Job selectJob_;
};

} // namespace fragscope::gui
