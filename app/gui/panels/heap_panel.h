#pragma once

#include "app/gui/panels/panel.h"
#include "app/gui/tables/table_pages.h"

class QLabel;
class QPushButton;

namespace fragscope::gui {

class Capturer;
class Histogram;

/// The allocators, what is in use, what pins the free memory, the arenas, the leaks and the sizes of the holes.
class HeapPanel : public Panel {
    Q_OBJECT

public:
    HeapPanel(ViewState& viewState, Capturer& capturer, QWidget* parent = nullptr);

protected:
    void present(const ScenePtr& scene, const Scene::Side& side) override;

private:
    TablePages::Page addKindPage(const QString& name, const char* bar, const QString& emptyText);
    void showHeading();
    void selectHoles(Bytes least, Bytes limit);

    Capturer& capturer_;
    ScenePtr scene_;
    Scene::Side side_;
    QLabel* heading_;
    QLabel* doubts_;
    QPushButton* read_;
    QWidget* body_;
    TableWidget* allocators_;
    TablePages* pages_;
    TablePages::Page kinds_;
    TablePages::Page pins_;
    TablePages::Page arenas_;
    TablePages::Page leaks_;
    TablePages::Page changes_;
    Histogram* holes_;
    Job selectJob_;
};

} // namespace fragscope::gui
