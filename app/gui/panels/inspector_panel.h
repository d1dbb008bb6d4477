#pragma once

#include "app/gui/panels/panel.h"
#include "app/gui/tables/table_pages.h"
#include "engine/analysis/contents/words.h"

class QLabel;

namespace fragscope::gui {

class Capturer;

/// Shows what the selection holds, as bytes and as text. It reads only while it is visible, and a little at a time.
class InspectorPanel : public Panel {
    Q_OBJECT

public:
    InspectorPanel(ViewState& viewState, const Capturer& capturer, QWidget* parent = nullptr);

protected:
    void present(const ScenePtr& scene, const Scene::Side& side) override;
    void showEvent(QShowEvent* event) override;

private:
    class Reader;
    struct Place {
        std::shared_ptr<const RangeSet> ranges;
        Address from = 0;
    };

    void followSelection(const QObject* origin);
    void goTo(Place place);
    void goBack();
    void followPointer(int position);
    void read();
    void readBytes();
    void readTexts();
    void showTrouble(const QString& text);

    const Capturer& capturer_;
    QLabel* caption_;
    QLineEdit* search_;
    TablePages::Page bytes_;
    TablePages::Page texts_;
    QAction* back_;
    QAction* more_;
    Scene::Side side_;
    std::shared_ptr<Reader> reader_;
    /// The places that led to the one shown, which is the last.
    std::vector<Place> trail_;
    MemoryExcerpt excerpt_;
    Job job_;
};

} // namespace fragscope::gui
