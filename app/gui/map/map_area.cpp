#include "app/gui/map/map_area.h"

#include "app/gui/common/theme.h"
#include "app/gui/map/heap_lines.h"
#include "app/gui/map/hover_card.h"
#include "app/gui/map/legend.h"
#include "app/gui/map/lens.h"
#include "app/gui/map/overview_strip.h"
#include "app/gui/map/trace_lines.h"
#include "app/gui/session/selection_menu.h"
#include "app/gui/session/view_state.h"
#include "engine/report/reports/region_tables.h"
#include "engine/report/writers/writers.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QMenu>

#include <sstream>

namespace fragscope::gui {

MapArea::MapArea(ViewState& viewState, MapView::Renderer renderer, QWidget* parent)
    : QWidget(parent), viewState_(viewState), map_(new MapView(renderer)), card_(new HoverCard(map_)),
      overview_(new OverviewStrip(viewState, *map_)), legend_(new Legend), lens_(new Lens(viewState)) {
    map_->setFonts(Theme::mapFonts());
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(map_, 1);
    column->addWidget(overview_);
    column->addWidget(legend_);
    column->addWidget(lens_);

    connect(&viewState, &ViewState::sceneChanged, this, &MapArea::showScene);
    connect(&viewState.document(), &Document::capturesChanged, this, &MapArea::showTitles);
    connect(&viewState, &ViewState::activeSideChanged, this, &MapArea::showTitles);
    connect(&viewState, &ViewState::hoverChanged, this, &MapArea::showHover);
    connect(&viewState, &ViewState::viewportChanged, this, [this] { map_->setViewport(viewState_.viewport()); });
    connect(&viewState, &ViewState::selectionChanged, this, [this] { map_->setSelection(viewState_.selection()); });
    connect(&viewState, &ViewState::previewChanged, this, [this] { map_->setPreview(viewState_.preview()); });
    connect(&Theme::current(), &Theme::changed, this, &MapArea::showColours);

    connect(map_, &MapView::viewportRequested, &viewState, &ViewState::setViewport);
    connect(map_, &MapView::hovered, &viewState, &ViewState::setHover);
    connect(map_, &MapView::picked, this, &MapArea::pick);
    connect(map_, &MapView::activated, this, [this](const MapHit& hit) { viewState_.zoomTo(blockAt(hit)); });
    connect(map_, &MapView::menuRequested, this, &MapArea::showMenu);
    connect(map_, &MapView::selectionCleared, this, [this] { viewState_.select({}); });
}

void MapArea::setColouring(Colouring colouring) {
    colouring_ = colouring;
    showColours();
}

void MapArea::setCompact(bool isCompact) {
    if (std::exchange(isCompact_, isCompact) != isCompact) {
        showScene();
    }
}

void MapArea::showScene() {
    map_->setScene(viewState_.scene() ? viewState_.scene()->map : MapScene());
    map_->setViewport(viewState_.viewport());
    const bool isMemory = viewState_.scene() && viewState_.scene()->map.isMemory();
    legend_->setVisible(!isMemory && !isCompact_);
    lens_->setVisible(isMemory && !isCompact_);
    showTitles();
    showColours();
}

void MapArea::showTitles() {
    QStringList titles;
    for (const Scene::Side& side : viewState_.scene() ? viewState_.scene()->sides : std::vector<Scene::Side>()) {
        const OpenCapture* const open = viewState_.document().find(side.id);
        titles +=
            QString("%1  %2").arg(titles.isEmpty() ? "A" : "B", open ? viewState_.document().nameOf(*open) : QString());
    }
    map_->setTitles(titles, viewState_.activeSide());
}

void MapArea::showColours() {
    const ScenePtr scene = viewState_.scene();
    const Palette colours{Theme::current().colours(), colouring_,
                          scene ? scene->leadingOwners : std::vector<std::string>()};
    map_->setColours(colours);
    overview_->setColours(colours);
    if (scene) {
        std::vector<LegendEntry> entries = colours.legend(scene->sides.back().capture->process().os);
        if (std::ranges::any_of(scene->sides,
                                [](const Scene::Side& side) { return !side.summary.figures.knowsLayout(); })) {
            entries.insert(entries.begin(), {tr("Unknown").toStdString(), colours.colours.unknown});
        }
        if (const HeapPtr heap = scene->sides.back().heap() ? scene->sides.back().heap() : scene->sides.front().heap();
            heap && colouring_ == Colouring::ByKind) {
            const std::vector<LegendEntry> inside = colours.heapLegend(*heap);
            const auto ofHeap = std::ranges::find(entries, colours.colours.of(Type::Heap), &LegendEntry::colour);
            entries.insert(ofHeap + 1, inside.begin(), inside.end());
        }
        const bool byResidency = colouring_ == Colouring::ByResidency;
        if (byResidency && scene->pages.value_or(nullptr)) {
            entries.push_back({tr("Paged out (A) or in (B)").toStdString(), colours.colours.change});
        }
        if (byResidency && !scene->sides.back().capture->hasCounters()) {
            entries.push_back({tr("Not known").toStdString(), colours.colours.unknown});
        }
        legend_->setContent(entries, scene->map.scale->mode() == ScaleMode::Folded, scene->diff && !byResidency);
    }
}

void MapArea::showHover() {
    const std::optional<MapHit>& hover = viewState_.hover();
    map_->setHover(hover);
    hover ? card_->showFor(*viewState_.scene(), *hover) : card_->hide();
    map_->setAccessibleDescription(hover ? card_->text() : QString());
}

Range MapArea::blockAt(const MapHit& hit) const {
    const Scene::Side& side = viewState_.scene()->sides[hit.pane];
    const auto block = blockUnder(side, hit);
    return block ? block->range : rangeUnder(side, hit);
}

void MapArea::pick(const MapHit& hit, bool extend) {
    const Range picked = blockAt(hit);
    const RangeSet& selection = *viewState_.selection();
    viewState_.select(extend ? selection.toggled(picked) : RangeSet({picked}));
}

void MapArea::showMenu(const MapHit& hit) {
    if (!viewState_.scene() || hit.pane >= viewState_.scene()->sides.size()) {
        return;
    }
    viewState_.setActiveSide(hit.pane);
    if (viewState_.selection()->within({hit.address, hit.address + 1}).empty()) {
        pick(hit, false);
    }
    viewState_.setHover(std::nullopt);
    auto* const menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(tr("&Copy row"), this, &MapArea::copySelection);
    addSelectionActions(*menu, viewState_);
    menu->popup(map_->mapToGlobal(hit.rect.center() + QPoint(2, 2)));
}

void MapArea::copySelection() const {
    const CapturePtr capture = viewState_.activeCapture();
    if (!capture || viewState_.selection()->empty()) {
        return;
    }
    std::vector<std::size_t> rows;
    for (const Range range : viewState_.selection()->ranges()) {
        const RegionSpan span = capture->regionsIn(range);
        for (std::size_t row = std::max(span.first, rows.empty() ? 0 : rows.back() + 1); row < span.last; ++row) {
            rows.push_back(row);
        }
    }
    const Table regions = regionTable(capture);
    std::ostringstream text;
    writeTabSeparated(text, regions.extract(regions.briefColumns(), std::move(rows)));
    QApplication::clipboard()->setText(QString::fromStdString(text.str()));
}

} // namespace fragscope::gui
