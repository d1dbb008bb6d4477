#include "app/gui/trace/source_view.h"

#include "app/gui/common/plain_text.h"
#include "app/gui/common/theme.h"
#include "engine/os/subprocess.h"
#include "engine/symbols/source_lines.h"

#include <QAction>
#include <QPlainTextEdit>
#include <QProcess>
#include <QTextBlock>
#include <QToolButton>
#include <QVBoxLayout>

namespace fragscope::gui {
namespace {

constexpr int linesOfContext = 2;

} // namespace

SourceView::SourceView(QWidget* parent)
    : QWidget(parent), caption_(new ElidedLabel), edit_(quietButton(new QAction(tr("Open in editor"), this))),
      lines_(new QPlainTextEdit) {
    caption_->setObjectName("sourceCaption");
    caption_->setProperty("faint", true);
    lines_->setAccessibleName(tr("Source code"));
    lines_->setReadOnly(true);
    lines_->setTabChangesFocus(true);
    lines_->setLineWrapMode(QPlainTextEdit::NoWrap);
    lines_->setFont(Theme::monospace(0.92));
    lines_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    lines_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    lines_->setFixedHeight((2 * linesOfContext + 1) * (lines_->fontMetrics().lineSpacing() + 1) + 18);
    auto* const row = new QHBoxLayout;
    row->addWidget(caption_, 1);
    row->addWidget(edit_);
    auto* const column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(2);
    column->addLayout(row);
    column->addWidget(lines_);
    connect(edit_, &QToolButton::clicked, this, &SourceView::requestEditor);
    hide();
}

void SourceView::showFrame(const std::optional<Frame>& frame) {
    found_.reset();
    wantsEditor_ = false;
    if (!frame) {
        job_.cancel();
        hide();
        return;
    }
    const auto work = [place = *frame](Progress&) { return sourceAround(place, linesOfContext); };
    job_.start(work, [this, place = *frame](const Result<std::vector<SourceLine>>& source) {
        found_ = source ? std::optional(place) : std::nullopt;
        caption_->setText(toDisplay(source ? place.file : source.error().text()));
        caption_->setToolTip(plainToolTip(caption_->text()));
        lines_->clear();
        for (const SourceLine& line : source.value_or(std::vector<SourceLine>())) {
            QTextCharFormat format;
            format.setFontWeight(line.number == place.line ? QFont::Bold : QFont::Normal);
            format.setBackground(line.number == place.line
                                     ? Theme::current().tint(Theme::current().colours().selection, 0.15)
                                     : QBrush());
            lines_->setCurrentCharFormat(format);
            lines_->appendPlainText(QString("%1  ").arg(line.number, 4) + toDisplay(line.text));
        }
        lines_->moveCursor(QTextCursor::Start);
        lines_->setVisible(source.has_value());
        edit_->setVisible(source.has_value());
        show();
        if (wantsEditor_) {
            requestEditor();
        }
    });
}

void SourceView::requestEditor() {
    wantsEditor_ = job_.isRunning();
    if (found_) {
        // A copy, since the receiver may run a dialog during which the view moves on.
        Q_EMIT editorRequested(Frame(*found_));
    }
}

Result<void> openInEditor(const QString& command, const Frame& frame) {
    return wordsOf(command.toStdString(), "Put a path that has spaces in quotes.")
        .and_then([&](const std::vector<std::string>& words) -> Result<void> {
            QStringList arguments;
            std::ranges::transform(words, std::back_inserter(arguments), QString::fromStdString);
            if (!command.contains("{file}")) {
                arguments += "{file}";
            }
            arguments.replaceInStrings("{line}", QString::number(frame.line));
            arguments.replaceInStrings("{file}", QString::fromStdString(frame.file));
            if (!QProcess::startDetached(arguments.front(), arguments.mid(1))) {
                return fail(Cause::NotFound, "Cannot start the editor " + words.front() + '.',
                            "Change it with Edit, Choose editor.");
            }
            return {};
        });
}

} // namespace fragscope::gui
