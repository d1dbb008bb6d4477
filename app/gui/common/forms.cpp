#include "app/gui/common/forms.h"

#include "app/gui/common/dialogs.h"
#include "app/gui/common/plain_text.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"
#include "render/view/display_text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDateTime>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QStandardPaths>

namespace fragscope::gui {
namespace {

class Form : public QDialog {
public:
    Form(QWidget* parent, const QString& title, const QString& introduction)
        : QDialog(parent), rows_(new QFormLayout(this)) {
        setWindowTitle(title);
        setMinimumWidth(76 * fontMetrics().horizontalAdvance('0'));
        QLabel* const text = plainLabel(introduction);
        text->setWordWrap(true);
        rows_->setSpacing(10);
        rows_->addRow(text);
    }

    template <typename Field>
    Field& add(const QString& label, Field* field) {
        field->setAccessibleName(QString(label).remove('&'));
        rows_->addRow(label, field);
        return *field;
    }

    QLineEdit& addLine(const QString& label, const QString& text, const QString& placeholder = {}) {
        QLineEdit& line = add(label, new QLineEdit(text));
        line.setPlaceholderText(placeholder);
        return line;
    }

    /// Adds a text field with a Choose button. `choose` returns the new text, or an empty string to keep the old.
    QLineEdit& addChoosable(const QString& label, const QString& text, const QString& placeholder,
                            const std::function<QString()>& choose) {
        auto* const both = new QWidget;
        auto* const line = new QLineEdit(text);
        auto* const button = new QPushButton(tr("Choose…"));
        line->setPlaceholderText(placeholder);
        line->setAccessibleName(QString(label).remove('&'));
        button->setAccessibleName(tr("Choose: %1").arg(line->accessibleName()));
        button->setAutoDefault(false);
        connect(button, &QPushButton::clicked, this, [line, choose] {
            if (const QString chosen = choose(); !chosen.isEmpty()) {
                line->setText(chosen);
            }
        });
        auto* const row = new QHBoxLayout(both);
        row->setContentsMargins({});
        row->addWidget(line, 1);
        row->addWidget(button);
        both->setFocusProxy(line);
        rows_->addRow(label, both);
        return *line;
    }

    /// The field is read-only, so that every path comes from the file dialog, which asks before replacing a file.
    QLineEdit& addDestination(const QString& path, const QString& name) {
        QLineEdit& line = addChoosable(tr("&Store in"), path, tr("No file"), [this, name] {
            return askWhereToSave(this, tr("Store in"), name, tr("Captures"), "fragscope");
        });
        line.setReadOnly(true);
        return line;
    }

    /// Runs the dialog. While `check` fails, the dialog stays open and shows the error.
    bool ask(const QString& verb, const std::function<Result<void>()>& check = {}) {
        QLabel* const trouble = plainLabel();
        trouble->setWordWrap(true);
        auto* const buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
        buttons->addButton(verb, QDialogButtonBox::AcceptRole)->setDefault(true);
        rows_->addRow(trouble);
        rows_->addRow(buttons);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        connect(buttons, &QDialogButtonBox::accepted, this, [this, trouble, &check] {
            const Result<void> checked = check ? check() : Result<void>();
            checked ? accept() : trouble->setText(toDisplay(checked.error().text()));
            // A window does not grow by itself for text that wraps.
            rows_->activate();
            resize(width(), std::max(height(), rows_->totalHeightForWidth(width())));
        });
        return exec() == Accepted;
    }

private:
    QFormLayout* rows_;
};

std::string textOf(const QLineEdit& line) {
    return line.text().trimmed().toStdString();
}

Result<std::vector<std::string>> environmentIn(const QLineEdit& line) {
    constexpr const char* advice = "Write NAME=VALUE, with quotes around a value that has spaces.";
    return (textOf(line).empty() ? std::vector<std::string>() : wordsOf(textOf(line), advice))
        .and_then([&](std::vector<std::string>&& entries) -> Result<std::vector<std::string>> {
            const auto isBad = [](const std::string& entry) {
                return entry.starts_with('=') || entry.find('=') == std::string::npos;
            };
            if (const auto bad = std::ranges::find_if(entries, isBad); bad != entries.end()) {
                return fail(Cause::BadInput, '"' + *bad + "\" does not set a variable.", advice);
            }
            return std::move(entries);
        });
}

/// The fields that launching and joining have in common.
class TraceFields {
public:
    TraceFields(Form& form, const TraceChoices& last, int depth)
        : depth_(form.add(Form::tr("&Record"), new QComboBox)),
          children_(form.add({}, new QCheckBox(Form::tr("Also trace its c&hildren")))),
          wrappers_(form.addLine(Form::tr("&Wrappers"), last.wrappers,
                                 Form::tr("Your own allocating functions, such as pool_get Arena::*"))) {
        depth_.addItems({Form::tr("Mappings and failed calls"), Form::tr("Also the heap, with a sample of its stacks"),
                         Form::tr("Also the heap, with every stack")});
        depth_.setCurrentIndex(std::clamp(depth, 0, depth_.count() - 1));
        children_.setChecked(last.children);
    }

    void addDestination(Form& form, const QString& lastFolder) {
        const QDir folder = QFileInfo(lastFolder).isDir() ? QDir(lastFolder) : QDir::home();
        const QString name = QDateTime::currentDateTime().toString("'trace'-yyyyMMdd-HHmmss");
        path_ = &form.addDestination(QDir::toNativeSeparators(folder.filePath(name + ".fragscope")), name);
    }

    Result<void> readInto(TracePlan& plan) const {
        plan.options = {.heap = depth_.currentIndex() > 0,
                        .allStacks = depth_.currentIndex() > 1,
                        .children = children_.isChecked()};
        for (const QString& wrapper : wrappers_.text().split(' ', Qt::SkipEmptyParts)) {
            plan.options.wrappers.push_back(wrapper.toStdString());
        }
        plan.output = confirmedOutput(path_->text());
        plan.output.writer = "a trace in a fragscope window";
        return OutputFile::claim(plan.output).map([](const OutputFile&) {});
    }

    void remember(TraceChoices& choices, int& depth) const {
        depth = depth_.currentIndex();
        choices.children = children_.isChecked();
        choices.wrappers = wrappers_.text();
        choices.destination = QFileInfo(path_->text()).path();
    }

private:
    QComboBox& depth_;
    QCheckBox& children_;
    QLineEdit& wrappers_;
    QLineEdit* path_ = nullptr;
};

} // namespace

std::optional<ImportOptions> askForAddressSpace(QWidget* parent, const Capture& inferred) {
    ImportOptions options;
    Form form(parent, Form::tr("Address space"),
              Form::tr("The source does not state these values. The free-space figures depend on them."));
    QComboBox& bits = form.add(Form::tr("&Bitness"), new QComboBox);
    bits.addItem(Form::tr("32-bit"), 32);
    bits.addItem(Form::tr("64-bit"), 64);
    bits.setCurrentIndex(inferred.process().bits == 64 ? 1 : 0);
    const QLineEdit& ceiling =
        form.addLine(Form::tr("&Ceiling"), {},
                     Form::tr("Such as 3G; now %1").arg(toDisplay(formatAddress(inferred.limits().ceiling))));
    const auto read = [&]() -> Result<void> {
        options.bits = bits.currentData().toInt();
        options.ceiling.reset();
        return textOf(ceiling).empty() ? Result<void>()
                                       : parseSize(textOf(ceiling)).map([&](Bytes end) { options.ceiling = end; });
    };
    return form.ask(Form::tr("Open again"), read) ? std::optional(options) : std::nullopt;
}

std::optional<QString> askForRemoteCommand(QWidget* parent, const QString& last) {
    Form form(parent, Form::tr("Another machine"),
              Form::tr("A command that runs programs on the other machine, such as \"ssh host\", \"adb shell\" or "
                       "\"docker exec -i "
                       "NAME\". It must not ask for a password. If fragscope-cli is not on that machine's PATH, end "
                       "the command with its full path."));
    const QLineEdit& command = form.addLine(Form::tr("&Command"), last, "ssh host");
    return form.ask(Form::tr("Connect")) ? std::optional(command.text().trimmed()) : std::nullopt;
}

std::optional<CollectorOptions> askWhereToListen(QWidget* parent) {
    Form form(parent, Form::tr("Listen for other machines"),
              Form::tr("Receives what \"fragscope-cli record --send HOST:PORT\" sends. UDP is not authenticated, so "
                       "list the allowed senders before you listen on any address but loopback."));
    const QLineEdit& address = form.addLine(Form::tr("&Address"), defaultListenAddress);
    const QLineEdit& allowed =
        form.addLine(Form::tr("A&llowed senders"), {}, Form::tr("Such as 192.0.2.7, 10.0.0.0/8"));
    const QLineEdit& path = form.addDestination({}, "received");
    const auto tryOut = [&] {
        return UdpReceiver::open(textOf(address), std::array{textOf(allowed)}).map([](const auto&) {});
    };
    if (!form.ask(Form::tr("Listen"), tryOut)) {
        return std::nullopt;
    }
    CollectorOptions options{textOf(address), {textOf(allowed)}};
    if (!path.text().isEmpty()) {
        options.output = confirmedOutput(path.text());
    }
    return options;
}

std::optional<QString> askForEditor(QWidget* parent, const QString& last) {
    Form form(parent, Form::tr("Editor"),
              Form::tr("The command that opens a source file. {file} and {line} stand for the place."));
    const QStringList usual{"code --goto {file}:{line}", "subl {file}:{line}",        "kate --line {line} {file}",
                            "gedit +{line} {file}",      "notepad++ -n{line} {file}", "notepad {file}"};
    const auto installed = std::ranges::find_if(
        usual, [](const QString& one) { return !QStandardPaths::findExecutable(one.section(' ', 0, 0)).isEmpty(); });
    const QLineEdit& command = form.addLine(
        Form::tr("&Command"), last.isEmpty() && installed != usual.end() ? *installed : last, usual.front());
    const auto check = [&] {
        return wordsOf(textOf(command), "Put a path that has spaces in quotes.").map([](const auto&) {});
    };
    return form.ask(Form::tr("Use it"), check) ? std::optional(command.text().trimmed()) : std::nullopt;
}

std::optional<TracePlan> askWhatToTrace(QWidget* parent, TraceChoices& choices) {
    Form form(parent, Form::tr("Launch and trace"),
              Form::tr("Runs an unmodified program, and records its memory calls with their call stacks. With debug "
                       "information you also get files and lines."));
    const QLineEdit& line =
        form.addChoosable(Form::tr("&Command"), choices.command, Form::tr("A program and its arguments"), [&form] {
            const QString path =
                QDir::toNativeSeparators(QFileDialog::getOpenFileName(&form, Form::tr("Program to trace")));
            const QChar quote = path.contains('"') ? '\'' : '"';
            return path.isEmpty() ? path : quote + path + quote;
        });
    const QLineEdit& folder =
        form.addChoosable(Form::tr("Start &in"), choices.folder, QDir::toNativeSeparators(QDir::currentPath()),
                          [&form] { return QFileDialog::getExistingDirectory(&form, Form::tr("Start in")); });
    const QLineEdit& environment = form.addLine(Form::tr("&Environment"), choices.environment,
                                                Form::tr("Such as CACHE_SIZE=64 GREETING=\"good day\""));
    TraceFields fields(form, choices, choices.launchDepth);
    QCheckBox& lowFrag = form.add({}, new QCheckBox(Form::tr("Run with &low-fragmentation settings")));
    lowFrag.setChecked(choices.lowFrag);
    fields.addDestination(form, choices.destination);

    TracePlan plan;
    const auto read = [&] {
        plan.launch.folder = textOf(folder);
        return environmentIn(environment)
            .and_then([&](std::vector<std::string>&& entries) {
                plan.launch.environment = std::move(entries);
                return wordsOf(textOf(line), "Put a path that has spaces in quotes.");
            })
            .and_then([&](std::vector<std::string>&& words) {
                plan.launch.command = std::move(words);
                return textOf(folder).empty() || QFileInfo(folder.text().trimmed()).isDir()
                           ? fields.readInto(plan)
                           : fail(Cause::NotFound, "There is no folder " + textOf(folder) + '.');
            });
    };
    if (!form.ask(Form::tr("Launch"), read)) {
        return std::nullopt;
    }
    plan.options.lowFrag = choices.lowFrag = lowFrag.isChecked();
    choices.command = line.text().trimmed();
    choices.folder = folder.text().trimmed();
    choices.environment = environment.text().trimmed();
    fields.remember(choices, choices.launchDepth);
    return plan;
}

std::optional<TracePlan> askHowToJoin(QWidget* parent, const Process& process, TraceChoices& choices) {
    Form form(
        parent, Form::tr("Trace a running process"),
        Form::tr("This changes %1. fragscope pauses one of its threads for a moment, and loads a library into it, "
                 "which stays there. The process runs more slowly until you stop tracing, and then runs on as before.")
            .arg(toDisplay(withPid(process.name, process.pid))));
    TraceFields fields(form, choices, choices.joinDepth);
    fields.addDestination(form, choices.destination);
    TracePlan plan{.pid = process.pid, .startTime = process.startTime};
    if (!form.ask(Form::tr("Trace"), [&] { return fields.readInto(plan); })) {
        return std::nullopt;
    }
    fields.remember(choices, choices.joinDepth);
    return plan;
}

} // namespace fragscope::gui
