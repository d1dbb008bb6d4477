#include "render/view/map_view.h"

#include "engine/base/units.h"
#include "render/view/canvas.h"
#include "render/view/map_input.h"

#include <QEvent>

namespace fragscope {

MapView::MapView(Renderer renderer, QWidget* parent) : QWidget(parent), input_(std::make_unique<MapInput>(*this)) {
    const FrameSource source = [this]() -> const MapFrame& { return frame(); };
    const auto openGl = renderer == Renderer::Best ? probeOpenGl() : std::nullopt;
    rendererName_ = openGl.value_or("QPainter");
    canvas_ = openGl ? makeGlCanvas(source, this) : makePainterCanvas(source, this);
    canvas_->setAttribute(Qt::WA_TransparentForMouseEvents);

    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setContextMenuPolicy(Qt::PreventContextMenu);
    setMinimumSize(240, 90);
    setScene({});
}

MapView::~MapView() = default;

void MapView::setScene(MapScene scene) {
    scene_ = std::move(scene);
    setAccessibleName(scene_.isMemory() ? tr("Memory map") : tr("Address space map"));
    invalidate(Staleness::Cells);
}

void MapView::setViewport(Viewport viewport) {
    viewport_ = viewport;
    invalidate(Staleness::Cells);
}

void MapView::setSelection(std::shared_ptr<const RangeSet> selection) {
    selection_ = std::move(selection);
    invalidate(Staleness::Cells);
}

void MapView::setPreview(RangeSet blocks) {
    preview_ = std::move(blocks);
    invalidate(Staleness::Cells);
}

void MapView::setHover(std::optional<MapHit> hover) {
    const auto regionOf = [this](const std::optional<MapHit>& hit) {
        return hit ? std::optional(scene_.layers.front()->capture().regionAt(hit->address)) : std::nullopt;
    };
    // With two panes, the linked cursor moves even while the pointer stays in one region.
    const bool looksSame = scene_.layers.size() == 1 && regionOf(hover) == regionOf(hover_);
    hover_ = hover;
    if (!looksSame || scene_.isMemory()) {
        invalidate(Staleness::Shading);
    }
}

void MapView::setColours(Palette palette) {
    const bool sameCells = palette.colouring == palette_.colouring;
    palette_ = std::move(palette);
    invalidate(sameCells ? Staleness::Shading : Staleness::Cells);
}

void MapView::setFonts(MapFonts fonts) {
    frame_.fonts = std::move(fonts);
    invalidate(Staleness::Cells);
}

void MapView::setTitles(QStringList titles, std::size_t activePane) {
    titles_ = std::move(titles);
    activePane_ = activePane;
    invalidate(preview_.empty() ? Staleness::Shading : Staleness::Cells);
}

void MapView::invalidate(Staleness staleness) {
    if (staleness == Staleness::Cells) {
        input_->mapMoved();
    }
    staleness_ = std::max(staleness_, staleness);
    canvas_->update();
}

const MapFrame& MapView::frame() {
    const Staleness staleness = std::exchange(staleness_, Staleness::None);
    if (staleness == Staleness::Cells) {
        resolve();
    }
    if (staleness != Staleness::None) {
        reshade();
    }
    return frame_;
}

Projection MapView::projection() {
    return {*scene_.scale, viewport_, frame().geometry.grid()};
}

void MapView::resolve() {
    frame_.panes.resize(scene_.layers.size());
    frame_.rowStarts.clear();
    if (isEmpty()) {
        return;
    }
    frame_.addressDigits = scene_.isMemory() ? 0 : addressDigits({0, scene_.scale->end()});
    frame_.geometry = MapGeometry(size(), scene_.layers.size(), frame_.addressDigits, frame_.fonts);
    const Projection view(*scene_.scale, viewport_, frame_.geometry.grid());
    frame_.cellNote.clear();
    if (scene_.isMemory()) {
        resolveMemory(view);
        return;
    }
    for (std::size_t row = 0; row < view.grid().rows; ++row) {
        frame_.rowStarts.push_back(view.roundStartOfRow(row));
    }
    for (std::size_t i = 0; i < frame_.panes.size(); ++i) {
        PaneFrame& pane = frame_.panes[i];
        pane.cells = resolveCells(*scene_.layers[i], view, *selection_, palette_.colouring == Colouring::ByResidency);
        pane.headings.clear();
        pane.labels = labelsFor(*scene_.layers[i], view.grid(), pane.cells);
        if (i == activePane_) {
            labelPreview(pane.labels, scene_.layers[i]->capture(), view, preview_);
        }
    }
}

void MapView::resolveMemory(const Projection& view) {
    frame_.cellNote =
        tr("One cell is %1").arg(toDisplay(formatSize(std::max<Bytes>(scene_.scale->bytesIn(view.cellLength()), 1))));
    for (std::size_t i = 0; i < frame_.panes.size(); ++i) {
        PaneFrame& pane = frame_.panes[i];
        pane.cells = resolveMemoryCells(*scene_.layers[i], scene_.layerBeside(i), view, *selection_);
        pane.labels = memoryLabelsFor(*scene_.layers[i], view, pane.cells);
        pane.headings = headingsFor(*scene_.layers[i], view);
    }
}

// A heap may be most of the map, so there only the pointer's own cell is marked.
std::optional<Range> MapView::hoveredInMemory(std::size_t pane) const {
    const MapLayer& layer = *scene_.layers[pane];
    if (!hover_ || !layer.capture().regionHolding(hover_->address).isUsed() ||
        layer.parts()->contentsOf(hover_->range).sizes.insideHeap() > 0) {
        return std::nullopt;
    }
    return layer.capture().wholeAt(hover_->address);
}

void MapView::reshade() {
    frame_.colours = palette_.colours;
    frame_.pointerMark = hover_ && scene_.isMemory() ? std::optional(hover_->rect) : std::nullopt;
    for (std::size_t i = 0; i < frame_.panes.size(); ++i) {
        PaneFrame& pane = frame_.panes[i];
        const Capture& capture = scene_.layers[i]->capture();
        // In the other pane, free space gets only the linked cursor: its outline would cover most of the map.
        const bool outlined = hover_ && (hover_->pane == i || capture.regionHolding(hover_->address).isUsed());
        const auto address = outlined ? std::optional(hover_->address) : std::nullopt;
        const Projection view(*scene_.scale, viewport_, frame_.geometry.grid());
        pane.shading = scene_.isMemory()
                           ? shadeMemory(*scene_.layers[i], view, pane.cells, palette_.colours, hoveredInMemory(i))
                           : shade(*scene_.layers[i], view, pane.cells, palette_, address);
        if (i == activePane_ && !scene_.isMemory()) {
            shadePreview(pane.shading, capture, view, pane.cells, preview_, palette_.colours);
        }
        for (const Label& label : pane.labels) {
            clearDividers(pane.shading, pane.cells, label.room);
        }
        pane.title = titles_.value(static_cast<qsizetype>(i));
        pane.active = i == activePane_;
        pane.linkedCursor.reset();
        if (hover_ && hover_->pane != i) {
            pane.linkedCursor = frame_.geometry.cellAt(hover_->pane, hover_->rect.center());
        }
    }
}

std::optional<MapHit> MapView::hitAt(std::size_t pane, std::size_t cell) {
    const MapCell& drawn = frame().panes[pane].cells[cell];
    if (drawn.isOutside()) {
        return std::nullopt;
    }
    return MapHit{pane, addressShown(*scene_.layers[pane], projection(), cell, drawn), drawn.more,
                  frame_.geometry.rectOf(pane, {cell, cell + 1}), projection().rangeOf(cell)};
}

void MapView::zoomBy(double factor) {
    if (!isEmpty()) {
        input_->zoomAtCursor(factor);
    }
}

bool MapView::event(QEvent* event) {
    if (event->type() == QEvent::Resize) {
        canvas_->setGeometry(rect());
        invalidate(Staleness::Cells);
    }
    return (!isEmpty() && input_->handle(*event)) || QWidget::event(event);
}

} // namespace fragscope
