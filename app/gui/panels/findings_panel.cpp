#include "app/gui/panels/findings_panel.h"

#include "app/gui/common/plain_text.h"
#include "app/gui/panels/finding_card.h"
#include "engine/model/naming.h"
#include "engine/report/reports/findings_report.h"
#include "engine/report/writers/writers.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QScrollArea>
#include <QToolButton>

#include <sstream>

namespace fragscope::gui {

FindingsPanel::FindingsPanel(ViewState& viewState, QWidget* parent)
    : Panel(viewState, parent), verdict_(plainLabel()), caveats_(faintLabel()), list_(new QVBoxLayout) {
    verdict_->setObjectName("verdict");
    verdict_->setWordWrap(true);
    caveats_->setWordWrap(true);
    auto* const copyAll = new QAction(tr("Copy"), this);
    copyAll->setToolTip(tr("Copy the findings as Markdown, for a bug report"));
    connect(copyAll, &QAction::triggered, this, &FindingsPanel::copy);
    auto* const top = new QHBoxLayout;
    top->addWidget(verdict_, 1);
    top->addWidget(quietButton(copyAll), 0, Qt::AlignTop);

    auto* const content = new QWidget;
    auto* const inner = new QVBoxLayout(content);
    inner->setContentsMargins({});
    inner->addLayout(list_);
    inner->addWidget(caveats_);
    inner->addStretch();
    auto* const scroller = new QScrollArea;
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setWidgetResizable(true);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->setWidget(content);

    column().addLayout(top);
    column().addWidget(scroller, 1);
    connect(&viewState, &ViewState::selectionChanged, this, &FindingsPanel::markChosen);
}

FindingCard* FindingsPanel::addCard() {
    auto* const card = new FindingCard;
    connect(card, &FindingCard::clicked, this,
            [this, index = cards_.size()] { viewState().selectAndReveal(rangesOfCard(index)); });
    list_->addWidget(card);
    return cards_.emplace_back(card);
}

void FindingsPanel::present(const ScenePtr& /*scene*/, const Scene::Side& side) {
    shown_ = side;
    const Explanation& explanation = *side.explanation;
    verdict_->setText(toDisplay(explanation.verdict) +
                      (explanation.findings.empty() ? QString() : tr(" Click one to see it on the map.")));
    QStringList caveats;
    std::ranges::transform(explanation.caveats, std::back_inserter(caveats), toDisplay);
    caveats_->setText(caveats.join(' '));
    const std::size_t count = explanation.findings.size() + explanation.unseen.size();
    for (std::size_t i = 0; i < std::max(cards_.size(), count); ++i) {
        FindingCard* const card = i < cards_.size() ? cards_[i] : addCard();
        card->setVisible(i < count);
        if (i < explanation.findings.size()) {
            card->setFinding(explanation.findings[i]);
        } else if (i < count) {
            card->setUnseen(explanation.unseen[i - explanation.findings.size()]);
        }
    }
    markChosen();
}

const RangeSet& FindingsPanel::rangesOfCard(std::size_t card) const {
    const Explanation& shown = *shown_.explanation;
    return card < shown.findings.size() ? shown.findings[card].ranges
                                        : shown.unseen[card - shown.findings.size()].ranges;
}

void FindingsPanel::markChosen() {
    for (std::size_t i = 0;
         shown_.explanation && i < shown_.explanation->findings.size() + shown_.explanation->unseen.size(); ++i) {
        const RangeSet& ranges = rangesOfCard(i);
        cards_[i]->setChecked(!ranges.empty() && ranges == *viewState().selection());
    }
}

void FindingsPanel::copy() const {
    if (const ScenePtr scene = viewState().scene()) {
        const Scene::Side& side = scene->sides[viewState().activeSide()];
        Report report = findingsReport({{side.capture->process(), *side.explanation}});
        report.heading = side.lead.whole() + ' ' + report.heading;
        std::ostringstream text;
        writeMarkdown(text, describe(side.capture->process()), report);
        QApplication::clipboard()->setText(QString::fromStdString(text.str()));
    }
}

} // namespace fragscope::gui
