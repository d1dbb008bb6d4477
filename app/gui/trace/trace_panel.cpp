#include "app/gui/trace/trace_panel.h"

#include "app/gui/common/histogram.h"
#include "app/gui/common/plain_text.h"
#include "app/gui/trace/flame_page.h"
#include "app/gui/trace/source_view.h"
#include "engine/analysis/traces/makers.h"
#include "engine/analysis/traces/runtime_frames.h"
#include "engine/analysis/usage/heap_wording.h"
#include "engine/base/units.h"
#include "engine/report/reports/heap_diff_report.h"
#include "engine/report/reports/trace_report.h"
#include "engine/report/reports/traced_heap_tables.h"

#include <QAction>
#include <QBoxLayout>
#include <QLineEdit>

namespace fragscope::gui {

TracePanel::TracePanel(ViewState& viewState, QWidget* parent)
    : Panel(viewState, parent), heading_(plainLabel()), histogram_(new Histogram(tr("Live blocks by size"))),
      pages_(new TablePages),
      heapSites_(
          addPage({.name = tr("Live blocks"), .columns = {"site", "size", "count"}, .stretch = "site", .bar = "size"})),
      flame_(new FlamePage(viewState)), flameChoice_(pages_->addOther(flame_, tr("Flame graph"))),
      changes_(addPage({.name = tr("Gains"),
                        .columns = {"site", "delta_bytes", "block_count_delta"},
                        .stretch = "site",
                        .bar = "delta_bytes",
                        .emptyText = tr("No call site grew or shrank.")})),
      sites_(
          addPage({.name = tr("Call sites"), .columns = {"site", "size", "count"}, .stretch = "site", .bar = "size"})),
      failures_(addPage({.name = tr("Failures"),
                         .columns = {"site", "call", "size", "count"},
                         .stretch = "site",
                         .emptyText = tr("No call has failed up to this capture.")})),
      pins_(addPage({.name = tr("Pins"),
                     .columns = {"site", "pinned_bytes", "size"},
                     .stretch = "site",
                     .bar = "pinned_bytes",
                     .emptyText = tr("No small block lies above a large hole.")})),
      heaps_(addPage({.name = tr("Heaps"), .stretch = "mode"})), stackNote_(plainLabel()),
      stack_(new TableWidget({.name = tr("Stack"),
                              .stretch = "frame",
                              .enabledBy = "own",
                              .emptyText = tr("Select a row, or a block of the map.")})),
      source_(new SourceView) {
    heading_->setObjectName("traceHeading");
    heading_->setWordWrap(true);
    stackNote_->setObjectName("stackNote");
    stackNote_->setWordWrap(true);
    stackNote_->hide();
    stack_->filterBox().hide();
    changes_.choice->setVisible(false);
    sites_.choice->setText(tr("Mappings"));
    column().addWidget(heading_);
    column().addWidget(pages_, 3);
    column().addWidget(histogram_);
    column().addWidget(stackNote_);
    column().addWidget(stack_, 2);
    column().addWidget(source_);
    connect(pages_, &TablePages::pageChanged, this, &TracePanel::showHeading);
    connect(&stack_->view(), &TableView::selectionEdited, this, &TracePanel::showSource);
    connect(&stack_->view(), &TableView::activated, source_, &SourceView::requestEditor);
    connect(source_, &SourceView::editorRequested, &viewState, &ViewState::editorRequested);
    connect(histogram_, &Histogram::sizesPicked, this, &TracePanel::selectSizes);
    connect(&viewState, &ViewState::selectionChanged, this, &TracePanel::showStackOfSelection);
    connect(&failures_.table->view(), &TableView::activated, this, [this, &viewState](const QModelIndex& index) {
        const Failure& failure = moment_->failures[failures_.table->view().rows().rowOf(index.row())].failure;
        if (failure.captureNumber != 0) {
            Q_EMIT viewState.captureRequested(failure.captureNumber);
        }
    });
}

TablePages::Page TracePanel::addPage(TableStyle style) {
    const QString name = style.name;
    TableWidget* const table = makeTable(std::move(style));
    connect(&table->view(), &TableView::selectionEdited, this, [this, table] { showStackOfRows(table->view()); });
    return pages_->add(table, name);
}

void TracePanel::present(const ScenePtr& scene, const Scene::Side& side) {
    const TracedMomentPtr moment = side.traced;
    if (!moment) {
        return;
    }
    const bool hadHeap = moment_ && moment_->heap;
    moment_ = moment;
    flame_->setMoment(moment);
    const HeapUse* const heap = side.tracedHeap();
    sites_.table->load([moment] { return callSiteTable(moment, moment->sites); });
    failures_.table->load([moment] { return failureTable(moment); });
    failures_.choice->setText(moment->failures.empty() ? tr("Failures")
                                                       : tr("Failures (%1)").arg(moment->failures.size()));
    heaps_.table->load([moment] { return heapTable(moment); });
    if (heap) {
        heapSites_.table->load([moment, heap] { return callSiteTable(moment, heap->sites); });
        pins_.table->load([moment, heap] { return pinTable(moment, *heap); });
        histogram_->setClasses(heap->model->liveSizes);
        if (!hadHeap) {
            heapSites_.choice->setChecked(true);
        }
    } else if (heapSites_.choice->isChecked() || pins_.choice->isChecked()) {
        sites_.choice->setChecked(true);
    }
    heapSites_.choice->setVisible(heap != nullptr);
    pins_.choice->setVisible(heap != nullptr);
    presentChanges(*scene);
    showHeading();
    showStackOfSelection(nullptr);
}

void TracePanel::presentChanges(const Scene& scene) {
    const TracedMomentPtr before = scene.sides.front().traced;
    const TracedMomentPtr after = scene.sides.back().traced;
    const bool compares = scene.diff && before && after;
    if (compares) {
        changes_.table->load([before, after] { return callSiteChangeTable(before, after); });
    }
    const bool compared = changes_.choice->isVisible();
    changes_.choice->setVisible(compares);
    if (compares ? !compared : changes_.choice->isChecked()) {
        const TablePages::Page& usual = moment_->heap ? heapSites_ : sites_;
        (compares ? changes_ : usual).choice->setChecked(true);
    }
}

QString TracePanel::headingText() const {
    const TraceInfo& info = moment_->trace->info;
    if (failures_.choice->isChecked()) {
        return tr("%1 failed in the whole trace. Double-click one to see the map at that instant.")
            .arg(toDisplay(formatCount(info.failureCount, "call")));
    }
    if (changes_.choice->isChecked()) {
        return moment_->heap ? tr("What each call site gained in the heap from A to B.")
                             : tr("The address space that each call site gained from A to B.");
    }
    if (sites_.choice->isChecked() || (flameChoice_->isChecked() && !moment_->heap)) {
        return tr("The call sites that hold address space, from %1 (%L2 lost).")
            .arg(toDisplay(formatCount(info.eventCount, "event")))
            .arg(info.lost);
    }
    return moment_->heap ? toDisplay(describe(*moment_->heap->model)) : tr("The heap's blocks were not traced.");
}

void TracePanel::showHeading() {
    if (moment_) {
        heading_->setText(headingText());
        showSource();
        stack_->setVisible(!flameChoice_->isChecked());
    }
}

void TracePanel::showStack(std::vector<Frame> frames, const QString& note) {
    stackNote_->setText(note);
    stackNote_->setVisible(!note.isEmpty());
    const auto firstOwn = static_cast<int>(std::ranges::find_if_not(frames, isRuntime) - frames.begin());
    if (std::exchange(frames_, frames) != frames) {
        stack_->view().clearSelection();
    }
    stack_->load([frames = std::move(frames)] { return frameTable(frames); });
    stack_->whenArranged([&view = stack_->view(), firstOwn] {
        view.scrollToPosition(firstOwn < view.rows().rowCount() ? firstOwn : 0);
    });
}

void TracePanel::showSource() {
    const std::vector<int> selected = stack_->view().selectedPositions();
    const std::size_t row = selected.size() == 1 ? stack_->view().rows().rowOf(selected.front()) : frames_.size();
    const bool shows = row < frames_.size() && !flameChoice_->isChecked();
    source_->showFrame(shows ? std::optional(frames_[row]) : std::nullopt);
    histogram_->setVisible(heapSites_.choice->isChecked() && !shows &&
                           window()->height() > 42 * fontMetrics().height());
}

void TracePanel::showStackOfRows(const TableView& view) {
    const std::vector<int> selected = view.selectedPositions();
    const Table& rows = view.rows().table();
    if (!rows.frames || selected.size() != 1) {
        showStack({}, selected.size() > 1 ? tr("Several rows are selected.") : QString());
        return;
    }
    std::vector<Frame> frames = rows.frames(view.rows().rowOf(selected.front()));
    const bool isSite = !frames.empty() &&
                        (sites_.choice->isChecked() || heapSites_.choice->isChecked() || changes_.choice->isChecked());
    showStack(std::move(frames), isSite ? tr("This site's call stack that holds the most:") : QString());
}

// Ignores selections made in this panel. A row shows its own call stack, and a call site's stack can differ from the
// stack at its lowest address.
void TracePanel::showStackOfSelection(const QObject* origin) {
    const auto* const widget = qobject_cast<const QWidget*>(origin);
    if (!moment_ || (widget != nullptr && isAncestorOf(widget))) {
        return;
    }
    const auto [stacks, rest] = makersOf(*moment_, *viewState().selection());
    if (stacks.size() == 1 && rest == 0) {
        showStack(moment_->trace->stacks.framesOf(stacks.front()));
    } else if (stacks.empty()) {
        showStack({}, rest == 0 ? QString() : tr("No traced call created the selection."));
    } else {
        const QString count = toDisplay(formatCount(stacks.size(), "stack"));
        showStack({},
                  rest == 0
                      ? tr("The selection comes from %1.").arg(count)
                      : tr("The selection comes from %1, and %2 of it is unattributed.").arg(count, sizeText(rest)));
    }
}

void TracePanel::selectSizes(Bytes least, Bytes limit) {
    const auto work = [moment = moment_, least, limit](Progress&) {
        std::vector<Range> ranges;
        for (const HeapBlock& block : moment->heap ? std::span(moment->heap->blocks) : std::span<const HeapBlock>()) {
            if (block.size >= least && block.size < limit) {
                ranges.push_back(block.range());
            }
        }
        return RangeSet(std::move(ranges));
    };
    selectJob_.start(work, [this](RangeSet ranges) { viewState().selectAndReveal(std::move(ranges)); });
}

} // namespace fragscope::gui
