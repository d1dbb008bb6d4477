#pragma once

#include "app/gui/panels/panel.h"
#include "app/gui/tables/table_pages.h"

class QLabel;

namespace fragscope::gui {

class Histogram;

/// Who holds the address space and the heap, what pins the heap, and which calls failed, above the stack of whatever
/// is selected.
class TracePanel : public Panel {
    Q_OBJECT

public:
    explicit TracePanel(ViewState& viewState, QWidget* parent = nullptr);

protected:
    void present(const ScenePtr& scene, const Scene::Side& side) override;

private:
    TablePages::Page addPage(TableStyle style);
    bool isOnHeap() const;
    void showHeading();
    /// `note` says why there is no stack, or why it is not that of all that is selected.
    void showStack(std::vector<Frame> frames, const QString& note = {});
    void showStackOfRows(const TableView& view);
    void showStackOfSelection(const QObject* origin);
    void selectSizes(Bytes least, Bytes limit);

    TracedMomentPtr moment_;
    QLabel* heading_;
    Histogram* histogram_;
    TablePages* pages_;
    TablePages::Page sites_;
    TablePages::Page failures_;
    TablePages::Page heapSites_;
    TablePages::Page pins_;
    TablePages::Page heaps_;
    QLabel* stackNote_;
    TableWidget* stack_;
    Job selectJob_;
};

} // namespace fragscope::gui
