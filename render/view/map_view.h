#pragma once

#include "render/map_scene.h"
#include "render/view/map_frame.h"

#include <QWidget>

#include <memory>

namespace fragscope {

/// A place on the map that is being pointed at, by mouse or keyboard.
struct MapHit {
    std::size_t pane = 0;
    Address address = 0;
    /// The number of used regions that share the cell with the region at `address`.
    std::size_t more = 0;
    /// The cell, in the view's coordinates.
    QRect rect;
    /// The addresses in the cell.
    Range range;

    friend bool operator==(const MapHit&, const MapHit&) = default;
};

class MapInput;

/// Draws the state that it is given, and signals the user's requests. It changes neither viewport nor selection itself.
class MapView : public QWidget {
    Q_OBJECT

public:
    enum class Renderer : std::uint8_t { Best, Painter };

    explicit MapView(Renderer renderer, QWidget* parent = nullptr);
    ~MapView() override;

    /// "OpenGL ..." or "QPainter".
    const QString& rendererName() const { return rendererName_; }

    void setScene(MapScene scene);
    void setViewport(Viewport viewport);
    void setSelection(std::shared_ptr<const RangeSet> selection);
    /// Sets the blocks to highlight on the active pane. They are free, or would become free.
    void setPreview(RangeSet blocks);
    void setHover(std::optional<MapHit> hover);
    void setColours(Palette palette);
    void setFonts(MapFonts fonts);
    /// The titles are shown only when there are two panes.
    void setTitles(QStringList titles, std::size_t activePane);

    bool isEmpty() const { return scene_.layers.empty(); }
    // The next three need a scene.
    const MapFrame& frame();
    Projection projection();
    /// What is drawn in a cell, or nullopt for a cell that is blank or past the pane's ceiling.
    std::optional<MapHit> hitAt(std::size_t pane, std::size_t cell);

    /// Zooms around the pointer or the keyboard's cursor, or else around the middle.
    void zoomBy(double factor);

Q_SIGNALS:
    void viewportRequested(fragscope::Viewport viewport);
    void hovered(std::optional<fragscope::MapHit> hit);
    /// `extend` is set when Ctrl is held.
    void picked(fragscope::MapHit hit, bool extend);
    void activated(fragscope::MapHit hit);
    void selectionCleared();
    /// By a right click, or by the keyboard's menu key.
    void menuRequested(fragscope::MapHit hit);

protected:
    bool event(QEvent* event) override;

private:
    /// How much of the frame is out of date. Each level includes the one before.
    enum class Staleness : std::uint8_t { None, Shading, Cells };

    void invalidate(Staleness staleness);
    void resolve();
    void resolveMemory(const Projection& view);
    std::optional<Range> hoveredInMemory(std::size_t pane) const;
    void reshade();

    MapScene scene_;
    Viewport viewport_;
    std::shared_ptr<const RangeSet> selection_ = std::make_shared<const RangeSet>();
    RangeSet preview_;
    std::optional<MapHit> hover_;
    Palette palette_;
    QStringList titles_;
    std::size_t activePane_ = 0;

    MapFrame frame_;
    Staleness staleness_ = Staleness::Cells;
    QString rendererName_;
    QWidget* canvas_ = nullptr;
    std::unique_ptr<MapInput> input_;
};

} // namespace fragscope
