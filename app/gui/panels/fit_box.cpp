#include "app/gui/panels/fit_box.h"

#include "app/gui/common/plain_text.h"
#include "app/gui/common/theme.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLineEdit>
#include <QStyle>
#include <QTimer>

namespace fragscope::gui {
namespace {

constexpr int typingPauseMilliseconds = 250;

QLineEdit* field(const QString& name, const QString& placeholder, const QString& help) {
    auto* const edit = new QLineEdit;
    edit->setAccessibleName(name);
    edit->setPlaceholderText(placeholder);
    edit->setToolTip(help);
    edit->setClearButtonEnabled(true);
    return edit;
}

} // namespace

FitBox::FitBox(QWidget* parent)
    : QWidget(parent),
      size_(field(tr("Size of the request"), tr("A size, such as 512M"), tr("4096, 0x1000, 512M or 1.5 GiB"))),
      alignment_(field(tr("Alignment"), tr("Aligned to"), tr("It must start at a multiple of this, such as 4M"))),
      within_(field(tr("Address window"), tr("Within, such as 1G-2G"),
                    tr("It must lie in this range, such as 0x40000000-0x80000000"))),
      reserveOnly_(new QCheckBox(tr("Reserve only"))), verdict_(plainLabel()), answer_(plainLabel()),
      assumptions_(faintLabel()) {
    QLabel* const question = plainLabel(tr("Would it fit?"));
    question->setFont(Theme::font(1, QFont::DemiBold));
    reserveOnly_->setToolTip(tr("Only reserve addresses, without committing memory"));
    answer_->setObjectName("fitAnswer");

    auto* const first = new QHBoxLayout;
    first->addWidget(question);
    first->addWidget(size_, 1);
    auto* const second = new QHBoxLayout;
    second->addWidget(alignment_, 1);
    second->addWidget(within_, 2);
    second->addWidget(reserveOnly_);
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 6);
    column->addLayout(first);
    column->addLayout(second);
    verdict_->setObjectName("fitVerdict");
    verdict_->setFont(Theme::font(2, QFont::Bold));
    verdict_->setAlignment(Qt::AlignTop);
    verdict_->setMargin(7);
    auto* const third = new QHBoxLayout;
    third->setSpacing(0);
    third->addWidget(verdict_);
    third->addWidget(answer_, 1);
    column->addLayout(third);
    column->addWidget(assumptions_);
    for (QLabel* const label : {answer_, assumptions_}) {
        label->setWordWrap(true);
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    }
    showAnswer(Verdict::None, {});

    auto* const pause = new QTimer(this);
    pause->setSingleShot(true);
    connect(pause, &QTimer::timeout, this, &FitBox::edited);
    for (const QLineEdit* const edit : {size_, alignment_, within_}) {
        connect(edit, &QLineEdit::textChanged, pause, [pause] { pause->start(typingPauseMilliseconds); });
        connect(edit, &QLineEdit::returnPressed, pause, [pause] { pause->start(0); });
    }
    connect(reserveOnly_, &QCheckBox::toggled, this, &FitBox::edited);
}

std::optional<Result<Request>> FitBox::request() const {
    if (size_->text().trimmed().isEmpty()) {
        return std::nullopt;
    }
    return parseRequest(size_->text().toStdString(), alignment_->text().toStdString(), within_->text().toStdString(),
                        reserveOnly_->isChecked());
}

void FitBox::showAnswer(Verdict verdict, const QString& text, const QString& assumptions) {
    answer_->setText(text);
    answer_->setVisible(!text.isEmpty());
    answer_->setMargin(verdict == Verdict::None ? 0 : 7);
    verdict_->setText(verdict == Verdict::Fits ? tr("Yes") : tr("No"));
    verdict_->setVisible(verdict != Verdict::None);
    for (QLabel* const label : {verdict_, answer_}) {
        label->setProperty("fits", verdict == Verdict::None ? QVariant() : QVariant(verdict == Verdict::Fits));
        label->style()->polish(label);
    }
    assumptions_->setText(assumptions);
    assumptions_->setVisible(!assumptions.isEmpty());
}

} // namespace fragscope::gui
