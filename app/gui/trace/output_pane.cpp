#include "app/gui/trace/output_pane.h"

#include "app/gui/common/plain_text.h"
#include "app/gui/common/theme.h"

#include <QAction>
#include <QPlainTextEdit>
#include <QToolButton>
#include <QVBoxLayout>

namespace fragscope::gui {
namespace {

constexpr int outputLinesKept = 5000;
constexpr int outputLinesShown = 4;
constexpr qsizetype longestOutputLine = 1000;
/// A program that prints more between two looks has the rest skipped.
constexpr qint64 mostOutputAtATime = 64 << 10;

} // namespace

OutputPane::OutputPane(QAction* toggle, QWidget* parent)
    : QWidget(parent), toggle_(toggle), title_(new ElidedLabel), text_(new QPlainTextEdit) {
    title_->setProperty("faint", true);
    text_->setAccessibleName(tr("Program output"));
    text_->setReadOnly(true);
    text_->setTabChangesFocus(true);
    text_->setMaximumBlockCount(outputLinesKept);
    text_->setFont(Theme::monospace(0.92));
    text_->setFixedHeight(outputLinesShown * text_->fontMetrics().lineSpacing() + 20);
    auto* const close = new QAction(tr("Hide"), this);
    auto* const row = new QHBoxLayout;
    row->addWidget(title_, 1);
    row->addWidget(quietButton(close));
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins(16, 0, 8, 6);
    column->setSpacing(0);
    column->addLayout(row);
    column->addWidget(text_);

    connect(close, &QAction::triggered, toggle, &QAction::toggle);
    connect(toggle, &QAction::toggled, this, &QWidget::setVisible);
    connect(&timer_, &QTimer::timeout, this, [this] { takeOutput(false); });
    toggle->setEnabled(false);
    hide();
}

std::string OutputPane::begin(const QString& program) {
    file_ = std::make_unique<QTemporaryFile>();
    unfinishedLine_.clear();
    text_->clear();
    title_->setText(tr("Output of %1").arg(program));
    toggle_->setEnabled(true);
    timer_.start(200);
    return file_->open() ? file_->fileName().toStdString() : "";
}

void OutputPane::end() {
    if (timer_.isActive()) {
        timer_.stop();
        takeOutput(true);
    }
}

void OutputPane::takeOutput(bool isAll) {
    if (const qint64 skipped = file_->size() - file_->pos() - mostOutputAtATime; skipped > 0) {
        file_->seek(file_->pos() + skipped);
        unfinishedLine_ += tr("\n[%1 skipped]\n").arg(sizeText(static_cast<Bytes>(skipped))).toUtf8();
    }
    QList<QByteArray> lines = unfinishedLine_.append(file_->read(mostOutputAtATime)).replace('\t', "    ").split('\n');
    unfinishedLine_ = isAll && !lines.back().isEmpty() ? QByteArray() : lines.takeLast().left(longestOutputLine);
    QStringList shown;
    for (const QByteArray& line : lines) {
        shown += toDisplay(
            line.left(std::min(longestOutputLine, line.size() - (line.endsWith('\r') ? 1 : 0))).toStdString());
    }
    if (!shown.isEmpty()) {
        toggle_->setChecked(toggle_->isChecked() || text_->document()->isEmpty());
        text_->appendPlainText(shown.join('\n'));
    }
}

} // namespace fragscope::gui
