#include "app/gui/timeline/timeline_bar.h"

#include "app/gui/common/line_chart.h"
#include "app/gui/common/plain_text.h"
#include "app/gui/common/theme.h"
#include "app/gui/timeline/timeline.h"
#include "engine/model/naming.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QToolButton>

namespace fragscope::gui {

TimelineBar::TimelineBar(ViewState& viewState, Timeline& timeline, QAction* play, QWidget* parent)
    : QWidget(parent), viewState_(viewState), timeline_(timeline), play_(play), processes_(new QComboBox),
      hint_(new ElidedLabel), chart_(new LineChart(tr("Timeline"), LineChart::Scaling::EachOwn)),
      byType_(new QAction(tr("By type"), this)) {
    byType_->setCheckable(true);
    byType_->setToolTip(tr("Stack the committed memory by type, in the colours of the Address space view"));
    processes_->setAccessibleName(tr("Process on the timeline"));
    processes_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    hint_->setProperty("faint", true);
    hint_->setFont(Theme::font(0.92));

    auto* const controls = new QHBoxLayout;
    controls->addWidget(quietButton(play));
    controls->addWidget(processes_);
    controls->addWidget(hint_, 1);
    controls->addWidget(quietButton(byType_));
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(2);
    column->addLayout(controls);
    column->addWidget(chart_);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);

    connect(&timeline, &Timeline::changed, this, &TimelineBar::refresh);
    connect(&viewState, &ViewState::sceneChanged, this, &TimelineBar::refresh);
    connect(byType_, &QAction::toggled, this, &TimelineBar::refresh);
    connect(&types_, &TypeChart::changed, this, &TimelineBar::refresh, Qt::QueuedConnection);
    connect(play, &QAction::triggered, &timeline, &Timeline::setPlaying);
    connect(processes_, &QComboBox::activated, &timeline, &Timeline::pickProcess);
    connect(chart_, &LineChart::picked, this, [this](std::size_t point, bool other) {
        timeline_.setPlaying(false);
        timeline_.seek(point, other);
    });
    refresh();
}

void TimelineBar::refresh() {
    const Track* const track = timeline_.track();
    setVisible(track != nullptr);
    play_->setEnabled(track != nullptr && track->points.size() > 1);
    play_->setChecked(timeline_.isPlaying());
    play_->setIconText(timeline_.isPlaying() ? tr("Pause") : tr("Play"));
    if (!track) {
        chart_->setData(nullptr);
        return;
    }
    // A recording of layouts opens on the Address space view, though its totals do say how much is in RAM.
    const ScenePtr& scene = viewState_.scene();
    const bool isAboutRam = scene && (scene->map.isMemory() ||
                                      (viewState_.chosenView() != View::AddressSpace && !scene->isShortOfAddresses()));
    if (byType_->isChecked()) {
        types_.follow(*track, viewState_.document().histories());
    }
    ChartDataPtr stacked = byType_->isChecked() ? types_.chartFor(*track) : nullptr;
    stacked = stacked || !isAboutRam ? stacked : track->memoryChart;
    chart_->setData(stacked ? stacked : track->chart);
    hint_->setText(tr("Drag to scrub · Shift+click to compare") +
                   (stacked ? QString() : tr(" · click a figure to draw it")));
    QStringList names;
    for (const Process& process : track->processes) {
        names += toDisplay(withPid(process.name, process.pid));
    }
    // Refill the box only when the names change. Otherwise an open list would close under the pointer.
    if (processes_->property("names") != names) {
        processes_->setProperty("names", names);
        processes_->clear();
        processes_->addItems(names);
    }
    processes_->setCurrentIndex(static_cast<int>(track->process));
    processes_->setVisible(names.size() > 1);

    std::vector<LineChart::Marker> markers;
    const std::vector<CaptureId>& shown = viewState_.document().shown();
    // The chart's keys move the last marker, and with Shift the first.
    for (const CaptureId id : {timeline_.roles().other, timeline_.roles().main}) {
        if (const auto point = timeline_.pointOf(id)) {
            markers.push_back({*point, shown.size() == 1 ? QString() : QString(id == shown.front() ? "A" : "B")});
        }
    }
    chart_->setMarkers(std::move(markers));
}

} // namespace fragscope::gui
