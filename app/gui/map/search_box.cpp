#include "app/gui/map/search_box.h"

#include "app/gui/common/plain_text.h"
#include "app/gui/session/view_state.h"

#include <QBoxLayout>

namespace fragscope::gui {
namespace {

/// The view zooms to a block that takes less than 1/smallShare of it. A larger block is only brought into view.
constexpr Position smallShare = 400;

} // namespace

SearchBox::SearchBox(ViewState& viewState, QWidget* parent)
    : QLineEdit(parent), viewState_(viewState), outcome_(faintLabel()) {
    setPlaceholderText(tr("Go to address, module or file"));
    setAccessibleName(placeholderText());
    setMinimumWidth(fontMetrics().averageCharWidth() * 14);
    setMaximumWidth(fontMetrics().averageCharWidth() * 36);
    auto* const row = new QHBoxLayout(this);
    row->setContentsMargins(0, 0, 8, 0);
    row->addWidget(outcome_, 0, Qt::AlignRight);

    connect(this, &QLineEdit::returnPressed, this, &SearchBox::search);
    connect(&viewState, &ViewState::sceneChanged, this, [this] {
        const CapturePtr shown = viewState_.scene() ? viewState_.scene()->sides.back().capture : nullptr;
        if (const Process process = shown ? shown->process() : Process();
            !isOneProcess(std::exchange(process_, process), process)) {
            job_.cancel();
            clear();
        }
    });
    connect(this, &QLineEdit::textChanged, this, [this] {
        nextMatch_ = 0;
        outcome_->clear();
        setTextMargins({});
    });
}

void SearchBox::search() {
    if (const CapturePtr capture = viewState_.activeCapture(); capture && !text().trimmed().isEmpty()) {
        job_.start([capture,
                    wanted = text().trimmed().toStdString()](Progress&) { return fragscope::search(*capture, wanted); },
                   [this](const std::vector<Range>& matches) { goTo(matches); });
    }
}

void SearchBox::goTo(const std::vector<Range>& matches) {
    const ScenePtr scene = viewState_.scene();
    if (matches.empty() || !scene) {
        outcome_->setText(tr("not found"));
    } else {
        const std::size_t index = nextMatch_++ % matches.size();
        const Range match = matches[index];
        outcome_->setText(matches.size() > 1 ? tr("%1 of %2").arg(index + 1).arg(matches.size()) : QString());
        viewState_.selectAndReveal(RangeSet({match}));

        const Scale& scale = *scene->map.scale;
        const Position length = scale.positionOf(match.end) - scale.positionOf(match.start);
        if (length > 0 && length < viewState_.viewport().span / smallShare) {
            viewState_.setViewport(Viewport::around(scale, match, smallShare / 10));
        }
    }
    setTextMargins(0, 0, outcome_->sizeHint().width(), 0);
}

} // namespace fragscope::gui
