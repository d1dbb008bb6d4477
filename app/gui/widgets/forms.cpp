#include "app/gui/widgets/forms.h"

#include "app/gui/widgets/dialogs.h"
#include "app/gui/widgets/plain_text.h"
#include "engine/model/units.h"
#include "render/view/display_text.h"

#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

namespace fragscope::gui {
namespace {

class Form : public QDialog {
public:
    Form(QWidget* parent, const QString& title, const QString& introduction)
        : QDialog(parent), rows_(new QFormLayout(this)) {
        setWindowTitle(title);
        setMinimumWidth(64 * fontMetrics().horizontalAdvance('0'));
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

    /// It stays open, and says why, while `check` fails.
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

} // namespace

std::optional<SourceOptions> askForAddressSpace(QWidget* parent, SourceOptions options, const Capture& inferred) {
    Form form(parent, Form::tr("Address space"),
              Form::tr("The source does not state these, and the figures about free space depend on them."));
    QComboBox& bits = form.add(Form::tr("&Width"), new QComboBox);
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
    Form form(
        parent, Form::tr("Another machine"),
        Form::tr("A command that runs programs over there, such as \"ssh host\", \"adb shell\" or \"docker exec -i "
                 "NAME\". It "
                 "must need no password, and fragscope-cli must be on the other side's PATH, or be its last word."));
    const QLineEdit& command = form.addLine(Form::tr("&Command"), last, "ssh host");
    return form.ask(Form::tr("Connect")) ? std::optional(command.text().trimmed()) : std::nullopt;
}

std::optional<CollectorOptions> askWhereToListen(QWidget* parent) {
    Form form(
        parent, Form::tr("Listen for other machines"),
        Form::tr(
            "Receives what \"fragscope-cli record --send HOST:PORT\" sends. UDP is not authenticated, so before you "
            "listen on more than loopback, say who may send."));
    const QLineEdit& address = form.addLine(Form::tr("&Address"), defaultListenAddress);
    const QLineEdit& allowed =
        form.addLine(Form::tr("A&llowed senders"), {}, Form::tr("Such as 192.0.2.7, 10.0.0.0/8"));
    QLineEdit& path = form.addLine(Form::tr("&Store in"), {}, Form::tr("No file"));
    path.setReadOnly(true);
    QPushButton& choose = form.add({}, new QPushButton(Form::tr("Choose a file…")));
    choose.setAccessibleName(choose.text());
    choose.setAutoDefault(false);
    QObject::connect(&choose, &QPushButton::clicked, &form, [&] {
        path.setText(
            askWhereToSave(&form, Form::tr("Store what arrives"), "received", Form::tr("Captures"), "fragscope"));
    });
    const auto tryOut = [&] {
        return UdpReceiver::open(textOf(address), std::array{textOf(allowed)}).map([](const auto&) {});
    };
    if (!form.ask(Form::tr("Listen"), tryOut)) {
        return std::nullopt;
    }
    return CollectorOptions{textOf(address), {textOf(allowed)}, path.text().toStdString()};
}

} // namespace fragscope::gui
