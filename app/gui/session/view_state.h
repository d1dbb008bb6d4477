#pragma once

#include "app/gui/common/job.h"
#include "app/gui/session/scene.h"
#include "app/gui/session/trend_finder.h"
#include "render/view/map_view.h"

namespace fragscope::gui {

/// The view of the document: the scene built from the shown captures, the viewport, the selection and the hover. None
/// of it is saved. The map and the panels observe this state, and change it only through this class.
class ViewState : public QObject {
    Q_OBJECT

public:
    explicit ViewState(Document& document, Contents contents = Contents::Included, QObject* parent = nullptr);

    Document& document() const { return document_; }

    /// Null when nothing is shown. The scene is built in the background, so it lags slightly behind the document.
    const ScenePtr& scene() const { return scene_; }
    bool isBuildingScene() const { return sceneJob_.isRunning(); }
    /// The side that was last pointed at, which the panels describe.
    std::size_t activeSide() const { return activeSide_; }
    void setActiveSide(std::size_t side);
    /// 0 and null when nothing is shown.
    CaptureId activeId() const { return scene_ ? scene_->sides[activeSide_].id : 0; }
    CapturePtr activeCapture() const { return scene_ ? scene_->sides[activeSide_].capture : nullptr; }

    /// Whether the window shows the programs' arguments.
    Contents contents() const { return contents_; }

    /// The user's choice. While there is none, each process opens in the view that suits it.
    std::optional<View> chosenView() const { return chosenView_; }
    void chooseView(std::optional<View> view);

    /// For the Address space view.
    ScaleMode scaleMode() const;
    void setScaleMode(ScaleMode mode);
    Viewport viewport() const { return viewport_; }
    void setViewport(Viewport viewport);
    void zoomTo(Range range);

    const std::shared_ptr<const RangeSet>& selection() const { return selection_; }
    /// selectionChanged() passes `origin` on, so that the caller can ignore its own change.
    void select(RangeSet ranges, const QObject* origin = nullptr);
    /// Selects the ranges and moves the view to them. If none is resident, this leaves the Memory view.
    void selectAndReveal(RangeSet ranges, const QObject* origin = nullptr);
    /// Selects the change after the selection, or the one before, wrapping around.
    void stepThroughChanges(bool forwards);

    /// Blocks to highlight on the active side: those that fit a request, or that moving the selection would free.
    const RangeSet& preview() const { return preview_; }
    void setPreview(RangeSet blocks);

    const std::optional<MapHit>& hover() const { return hover_; }
    void setHover(std::optional<MapHit> hover);

Q_SIGNALS:
    void sceneChanged();
    void viewChosen();
    void activeSideChanged();
    void viewportChanged();
    void selectionChanged(const QObject* origin);
    void previewChanged();
    void hoverChanged();
    /// A panel asks to show the capture that has this number in the active side's file.
    void captureRequested(std::size_t number);
    // These ask to show the selection in a panel, and a frame's line in the user's editor.
    void regionsRequested();
    void inspectorRequested();
    void editorRequested(const fragscope::Frame& frame);

private:
    void followDocument();
    void stepThroughRanges(bool forwards);
    void stepThroughOwners(bool forwards);
    bool showsWideSpace() const;
    /// For something that only the Address space view can show. The user's choice still holds for the next process.
    void turnToAddressSpace();
    void rebuildScene(bool holdScale);
    void setScene(ScenePtr scene);

    Document& document_;
    Contents contents_;
    TrendFinder trends_{document_};
    /// The sides of the current scene, or of the scene that is being built.
    std::vector<Scene::Side> sides_;
    ScenePtr scene_;
    std::size_t activeSide_ = 0;
    /// The scale mode for 32-bit targets, then the one for larger address spaces.
    std::array<ScaleMode, 2> scaleModes_{ScaleMode::True, ScaleMode::Folded};
    std::optional<View> chosenView_;
    /// The view of the process on screen, once that is settled.
    std::optional<View> view_;
    Viewport viewport_;
    std::shared_ptr<const RangeSet> selection_ = std::make_shared<const RangeSet>();
    RangeSet preview_;
    std::optional<MapHit> hover_;
    std::optional<std::size_t> ownerStep_;
    Job sceneJob_;
};

} // namespace fragscope::gui
