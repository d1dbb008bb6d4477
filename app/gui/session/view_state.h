#pragma once

#include "app/gui/common/job.h"
#include "app/gui/session/scene.h"
#include "app/gui/session/trend_finder.h"
#include "render/view/map_view.h"

namespace fragscope::gui {

/// How the document is looked at: the scene made from the captures that it shows, the viewport, the selection and the
/// hover. None of it is saved. The map and the panels observe it, and change it only through this.
class ViewState : public QObject {
    Q_OBJECT

public:
    explicit ViewState(Document& document, QObject* parent = nullptr);

    Document& document() const { return document_; }

    /// Null when nothing is shown. It follows the document a moment later.
    const ScenePtr& scene() const { return scene_; }
    bool isBuildingScene() const { return sceneJob_.isRunning(); }
    /// The side that was last pointed at, which the panels describe.
    std::size_t activeSide() const { return activeSide_; }
    void setActiveSide(std::size_t side);
    /// 0 and null when nothing is shown.
    CaptureId activeId() const { return scene_ ? scene_->sides[activeSide_].id : 0; }
    CapturePtr activeCapture() const { return scene_ ? scene_->sides[activeSide_].capture : nullptr; }

    ScaleMode scaleMode() const;
    void setScaleMode(ScaleMode mode);
    Viewport viewport() const { return viewport_; }
    void setViewport(Viewport viewport);
    void zoomTo(Range range);

    const std::shared_ptr<const RangeSet>& selection() const { return selection_; }
    /// `origin` comes back with the signal, so that whoever selected need not follow suit.
    void select(RangeSet ranges, const QObject* origin = nullptr);
    /// Also moves the view to it.
    void selectAndReveal(RangeSet ranges, const QObject* origin = nullptr);
    /// Selects the change after the selection, or the one before, wrapping around.
    void stepThroughChanges(bool forwards);

    /// Blocks of the active side to light up: those that hold a request, or that moving the selection would open.
    const RangeSet& preview() const { return preview_; }
    void setPreview(RangeSet blocks);

    const std::optional<MapHit>& hover() const { return hover_; }
    void setHover(std::optional<MapHit> hover);

Q_SIGNALS:
    void sceneChanged();
    void activeSideChanged();
    void viewportChanged();
    void selectionChanged(const QObject* origin);
    void previewChanged();
    void hoverChanged();
    /// A panel wants the capture with this number, in the active side's file.
    void captureRequested(std::size_t number);

private:
    void followDocument();
    void stepThroughRanges(bool forwards);
    void stepThroughOwners(bool forwards);
    bool showsWideSpace() const;
    void rebuildScene(bool holdScale);
    void setScene(ScenePtr scene);

    Document& document_;
    TrendFinder trends_{document_};
    /// Those of the scene, or of the one that is being built.
    std::vector<Scene::Side> sides_;
    ScenePtr scene_;
    std::size_t activeSide_ = 0;
    /// For 32-bit targets, and for wider ones.
    std::array<ScaleMode, 2> scaleModes_{ScaleMode::True, ScaleMode::Folded};
    Viewport viewport_;
    std::shared_ptr<const RangeSet> selection_ = std::make_shared<const RangeSet>();
    RangeSet preview_;
    std::optional<MapHit> hover_;
    std::optional<std::size_t> ownerStep_;
    Job sceneJob_;
};

} // namespace fragscope::gui
