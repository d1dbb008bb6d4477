#pragma once

#include "app/gui/state/job.h"
#include "app/gui/state/scene.h"
#include "render/view/map_view.h"

namespace fragscope::gui {

struct OpenCapture {
    CaptureId id = 0;
    CapturePtr capture;
    /// The user's name for it, or empty.
    std::string title;
    /// Closing would lose it, or its new title.
    bool unsaved = false;
    bool live = false;
    /// Its place in the file whose timeline it is on, or 0.
    std::size_t number = 0;
    /// What has kept growing up to it.
    std::shared_ptr<const Finding> trend;
    TracedMomentPtr traced;
};

/// Where a new capture goes.
enum class Placement : std::uint8_t { Alone, Forward, Beside };

/// Owns the open captures, which are shown, the viewport, the selection and the hover. The map and the panels
/// observe it, and change things only through it.
class Session : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    const std::vector<OpenCapture>& captures() const { return captures_; }
    const OpenCapture* find(CaptureId id) const;
    /// Its title, or else its process and time; with the pid if another open process has the same name.
    QString nameOf(const OpenCapture& open) const;
    /// Gives it its id. It goes at the end, or ahead of `before`.
    CaptureId add(OpenCapture capture, CaptureId before = 0);
    /// A newer or fuller look at the same process.
    void refresh(CaptureId id, CapturePtr capture);
    /// Another moment of a recording in the same place. Returns `id`.
    CaptureId replace(CaptureId id, OpenCapture capture);
    void setTrend(CaptureId id, std::optional<Finding> trend);
    void rename(CaptureId id, std::string title);
    void endLive(CaptureId id);
    /// For those that are still as they were when written.
    void markSaved(std::span<const OpenCapture> written);
    void remove(CaptureId id);

    /// None, one, or A and B. The scene follows a moment later.
    const std::vector<CaptureId>& shown() const { return shown_; }
    void show(std::vector<CaptureId> ids);
    /// Alone, or as B while comparing.
    void bringForward(CaptureId id);
    /// Beside the last one shown, or if it is shown alone, beside the newest other. The earlier goes on the left.
    void compareWith(CaptureId id);
    void place(CaptureId id, Placement placement);
    void swapSides();

    /// Null when nothing is shown.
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
    void capturesChanged();
    void sceneChanged();
    void activeSideChanged();
    void viewportChanged();
    void selectionChanged(const QObject* origin);
    void previewChanged();
    void hoverChanged();
    /// A panel wants the capture with this number, of the file on the timeline.
    void captureRequested(std::size_t number);

private:
    template <typename Change>
    void change(CaptureId id, const Change& apply);
    void rebuildIfShown(CaptureId id);
    void stepThroughRanges(bool forwards);
    void stepThroughOwners(bool forwards);
    bool showsWideSpace() const;
    void rebuildScene(bool holdScale);
    void setScene(ScenePtr scene);

    std::vector<OpenCapture> captures_;
    CaptureId lastId_ = 0;
    std::vector<CaptureId> shown_;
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
