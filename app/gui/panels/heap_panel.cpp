#include "app/gui/panels/heap_panel.h"

#include "app/gui/common/histogram.h"
#include "app/gui/common/plain_text.h"
#include "app/gui/session/capturer.h"
#include "engine/analysis/usage/heap_blocks.h"
#include "engine/analysis/usage/heap_wording.h"
#include "engine/report/reports/heap_diff_report.h"
#include "engine/report/reports/heap_tables.h"

#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QVBoxLayout>

namespace fragscope::gui {

HeapPanel::HeapPanel(ViewState& viewState, Capturer& capturer, QWidget* parent)
    : Panel(viewState, parent), capturer_(capturer), heading_(plainLabel()), doubts_(faintLabel()),
      read_(new QPushButton), body_(new QWidget),
      allocators_(makeTable({.name = tr("Allocators"),
                             .columns = {"name", "resident_bytes", "live_bytes", "pinned_bytes", "returnable_bytes"},
                             .stretch = "name"})),
      pages_(new TablePages), kinds_(addKindPage(tr("In use"), "live_bytes", tr("No block is in use."))),
      pins_(addKindPage(tr("Pins"), "pinned_bytes", tr("No block shares a page with free memory."))),
      arenas_(
          pages_->add(makeTable({.name = tr("Arenas"),
                                 .columns = {"role", "held_bytes", "live_bytes", "pinned_bytes", "returnable_bytes"},
                                 .stretch = "role",
                                 .bar = "held_bytes"}),
                      tr("Arenas"))),
      leaks_(addKindPage(tr("Leaks"), "live_bytes", {})),
      changes_(pages_->add(makeTable({.name = tr("Changes in the heap"),
                                      .columns = {"name", "block_count_delta", "delta_bytes"},
                                      .stretch = "name",
                                      .bar = "delta_bytes",
                                      .emptyText = tr("No kind grew or shrank.")}),
                           tr("Changes"))),
      holes_(new Histogram(tr("Free memory by size of hole"), Histogram::Measure::Total)) {
    heading_->setObjectName("heapHeading");
    heading_->setWordWrap(true);
    doubts_->setObjectName("heapDoubts");
    doubts_->setWordWrap(true);
    read_->setObjectName("readHeap");
    allocators_->filterBox().hide();

    auto* const inside = new QVBoxLayout(body_);
    inside->setContentsMargins({});
    inside->addWidget(allocators_);
    inside->addWidget(pages_, 1);
    inside->addWidget(faintLabel(holes_->accessibleName()));
    inside->addWidget(holes_);
    column().addWidget(heading_);
    column().addWidget(doubts_);
    column().addWidget(read_, 0, Qt::AlignLeft);
    column().addWidget(body_, 1);
    column().addStretch();

    connect(pages_, &TablePages::pageChanged, this, &HeapPanel::showHeading);
    connect(&capturer.job(), &Job::runningChanged, this, &HeapPanel::showHeading);
    connect(holes_, &Histogram::sizesPicked, this, &HeapPanel::selectHoles);
    connect(read_, &QPushButton::clicked, this,
            [this] { capturer_.readHeap(side_.id, side_.heap() ? LeakCheck::Yes : LeakCheck::IfCheap); });
}

TablePages::Page HeapPanel::addKindPage(const QString& name, const char* bar, const QString& emptyText) {
    return pages_->add(makeTable({.name = tr("Heap: %1").arg(name),
                                  .columns = {"name", "block_count", "live_bytes", "pinned_bytes"},
                                  .stretch = "name",
                                  .bar = bar,
                                  .emptyText = emptyText}),
                       name);
}

void HeapPanel::present(const ScenePtr& scene, const Scene::Side& side) {
    const bool wasComparing = scene_ && scene_->heaps;
    scene_ = scene;
    side_ = side;
    const HeapPtr heap = side.heap();
    body_->setVisible(heap != nullptr);
    if (heap) {
        allocators_->setFixedHeight(allocators_->view().verticalHeader()->defaultSectionSize() *
                                        static_cast<int>(heap->allocators.size() + 1) +
                                    4);
        allocators_->load([heap] { return allocatorTable(heap); });
        kinds_.table->load([heap] { return kindTable(heap); });
        pins_.table->load([heap] { return kindTable(heap, KindOrder::ByPinning); });
        arenas_.table->load([heap] { return arenaTable(heap); });
        leaks_.table->load([heap] { return leakTable(heap); });
        leaks_.choice->setText(heap->leaked().count > 0 ? tr("Leaks (%1)").arg(sizeText(heap->leaked().live))
                                                        : tr("Leaks"));
        holes_->setClasses(heap->holeSizes);
    }
    if (scene->heaps) {
        changes_.table->load([diff = scene->heaps] { return kindChangeTable(diff); });
    }
    changes_.choice->setVisible(scene->heaps != nullptr);
    if (scene->heaps ? !wasComparing : changes_.choice->isChecked()) {
        (scene->heaps ? changes_ : kinds_).choice->setChecked(true);
    }
    showHeading();
}

void HeapPanel::showHeading() {
    if (!scene_) {
        return;
    }
    const HeapPtr heap = side_.heap();
    const bool canRead = capturer_.canReadHeap(side_.id);
    const bool wantsLeaks = heap && leaks_.choice->isChecked();
    std::vector<std::string> doubts;
    if (!heap && canRead && !side_.capture->heap()) {
        heading_->setText(capturer_.job().isRunning() ? tr("Reading the heap…") : tr("This capture has no heap."));
    } else if (!heap) {
        heading_->setText(toDisplay(whyNoHeap(*side_.capture, side_.capture->heap().get()).text()));
    } else if (wantsLeaks) {
        heading_->setText(heap->leaks ? toDisplay(describeLeaks(*heap))
                                      : tr("Leaks were not looked for. That takes the live process, or a core of it."));
    } else {
        const bool compares = scene_->heaps && changes_.choice->isChecked();
        heading_->setText(toDisplay(compares ? describe(*scene_->heaps) : describe(*heap)));
        doubts = doubtsAbout(*heap);
        if (!heap->blocks) {
            doubts.emplace_back("This capture has pages and no single blocks, so only an allocator or an arena can be "
                                "marked on the map.");
        }
    }
    doubts_->setText(bannerText(doubts));
    doubts_->setVisible(!doubts.empty());
    read_->setText(heap ? tr("Find leaks") : tr("Read the heap"));
    read_->setVisible(canRead && (heap ? wantsLeaks && !heap->leaks : !side_.capture->heap()));
    read_->setEnabled(!capturer_.job().isRunning());
}

void HeapPanel::selectHoles(Bytes least, Bytes limit) {
    selectJob_.start(
        [heap = side_.heap(), least, limit](Progress&) { return RangeSet(holesOfSize(*heap, least, limit)); },
        [this](RangeSet ranges) { viewState().selectAndReveal(std::move(ranges)); });
}

} // namespace fragscope::gui
