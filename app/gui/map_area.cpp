#include "app/gui/map_area.h"

#include "app/gui/state/session.h"
#include "app/gui/theme.h"
#include "app/gui/widgets/hover_card.h"
#include "app/gui/widgets/legend.h"
#include "app/gui/widgets/overview_strip.h"
#include "app/gui/widgets/trace_lines.h"
#include "engine/report/region_tables.h"
#include "engine/report/writers.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>

#include <sstream>

namespace fragscope::gui {

MapArea::MapArea(Session& session, MapView::Renderer renderer, QWidget* parent)
    : QWidget(parent), session_(session), map_(new MapView(renderer)), card_(new HoverCard(map_)),
      overview_(new OverviewStrip(session, *map_)), legend_(new Legend) {
    map_->setFonts(Theme::mapFonts());
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(map_, 1);
    column->addWidget(overview_);
    column->addWidget(legend_);

    connect(&session, &Session::sceneChanged, this, &MapArea::showScene);
    connect(&session, &Session::capturesChanged, this, &MapArea::showTitles);
    connect(&session, &Session::activeSideChanged, this, &MapArea::showTitles);
    connect(&session, &Session::hoverChanged, this, &MapArea::showHover);
    connect(&session, &Session::viewportChanged, this, [this] { map_->setViewport(session_.viewport()); });
    connect(&session, &Session::selectionChanged, this, [this] { map_->setSelection(session_.selection()); });
    connect(&session, &Session::previewChanged, this, [this] { map_->setPreview(session_.preview()); });
    connect(&Theme::current(), &Theme::changed, this, &MapArea::showColours);

    connect(map_, &MapView::viewportRequested, &session, &Session::setViewport);
    connect(map_, &MapView::hovered, &session, &Session::setHover);
    connect(map_, &MapView::picked, this, &MapArea::pick);
    connect(map_, &MapView::activated, this, [this](const MapHit& hit) { session_.zoomTo(blockAt(hit)); });
    connect(map_, &MapView::selectionCleared, this, [this] { session_.select({}); });
}

void MapArea::setColouring(Colouring colouring) {
    colouring_ = colouring;
    showColours();
}

void MapArea::showScene() {
    map_->setScene(session_.scene() ? session_.scene()->map : MapScene());
    map_->setViewport(session_.viewport());
    showTitles();
    showColours();
}

void MapArea::showTitles() {
    QStringList titles;
    for (const Scene::Side& side : session_.scene() ? session_.scene()->sides : std::vector<Scene::Side>()) {
        const OpenCapture* const open = session_.find(side.id);
        titles += QString("%1  %2").arg(titles.isEmpty() ? "A" : "B", open ? session_.nameOf(*open) : QString());
    }
    map_->setTitles(titles, session_.activeSide());
}

void MapArea::showColours() {
    const ScenePtr scene = session_.scene();
    const Palette colours{Theme::current().colours(), colouring_,
                          scene ? scene->leadingOwners : std::vector<std::string>()};
    map_->setColours(colours);
    overview_->setColours(colours);
    if (scene) {
        std::vector<LegendEntry> entries = colours.legend(scene->sides.back().capture->process().os);
        if (std::ranges::any_of(scene->sides, [](const Scene::Side& side) { return !side.summary.figures.free; })) {
            entries.insert(entries.begin(), {tr("Unknown").toStdString(), colours.colours.unknown});
        }
        if (colouring_ == Colouring::ByKind && std::ranges::any_of(scene->sides, &Scene::Side::heap)) {
            entries.push_back(
                {tr("Hole in a heap").toStdString(), colours.colourOf(colours.colours.of(Type::Heap), HeapMix())});
        }
        const bool byResidency = colouring_ == Colouring::ByResidency;
        if (byResidency && scene->pages.value_or(nullptr)) {
            entries.push_back({tr("Paged out (A) or in (B)").toStdString(), colours.colours.change});
        }
        if (byResidency && scene->sides.back().capture->detail() == Detail::Layout) {
            entries.push_back({tr("Not known").toStdString(), colours.colours.unknown});
        }
        legend_->setContent(entries, scene->map.scale->mode() == ScaleMode::Folded, scene->diff && !byResidency);
    }
}

void MapArea::showHover() {
    const std::optional<MapHit>& hover = session_.hover();
    map_->setHover(hover);
    hover ? card_->showFor(*session_.scene(), *hover) : card_->hide();
    map_->setAccessibleDescription(hover ? card_->text() : QString());
}

Range MapArea::blockAt(const MapHit& hit) const {
    const Scene::Side& side = session_.scene()->sides[hit.pane];
    const HeapBlock* const block = blockUnder(side, hit);
    return block ? block->range() : side.capture->regionHolding(hit.address).range;
}

void MapArea::pick(const MapHit& hit, bool extend) {
    const Range picked = blockAt(hit);
    const RangeSet& selection = *session_.selection();
    session_.select(extend ? selection.toggled(picked) : RangeSet({picked}));
}

QImage MapArea::picture() {
    session_.setHover(std::nullopt);
    return grab().toImage();
}

void MapArea::copySelection() const {
    const CapturePtr capture = session_.activeCapture();
    if (!capture || session_.selection()->empty()) {
        return;
    }
    std::vector<std::size_t> rows;
    for (const Range range : session_.selection()->ranges()) {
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
