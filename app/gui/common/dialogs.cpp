#include "app/gui/common/dialogs.h"

#include "engine/os/files.h"
#include "render/view/display_text.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QRegularExpression>

namespace fragscope::gui {

QString askWhereToSave(QWidget* parent, const QString& title, QString name, const QString& kind, const QString& suffix,
                       const QString& knownPath) {
    name.replace(QRegularExpression("[^\\w.-]+", QRegularExpression::UseUnicodePropertiesOption), "-");
    QFileDialog dialog(parent, title, {}, QString("%1 (*.%2)").arg(kind, suffix));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(suffix);
    dialog.selectFile(knownPath.isEmpty() ? name + '.' + suffix : QFileInfo(knownPath).absoluteFilePath());
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

OutputRequest confirmedOutput(const QString& path, FileKind kind) {
    // The dialog asks about replacing on every save, so it does not warn the user that the file holds captures that the
    // window lacks. Keep a backup in that case.
    return {.path = pathFromUtf8(path.toStdString()),
            .writer = "a fragscope window",
            .kind = kind,
            .overwrite = Overwrite::AnyKind,
            .backup = Backup::OfAnyCapture};
}

void showError(QWidget* parent, const Error& error) {
    QMessageBox box(QMessageBox::Warning, "fragscope", toDisplay(error.text()), QMessageBox::Ok, parent);
    box.setTextFormat(Qt::PlainText);
    box.exec();
}

void showControls(QWidget* parent) {
    const std::initializer_list<std::array<QString, 3>> controls{
        {QObject::tr("Name a block"), QObject::tr("Hover"), QObject::tr("Arrow keys; A and B pick the side")},
        {QObject::tr("Select"), QObject::tr("Click; Ctrl adds"), QObject::tr("Space; Ctrl adds; Esc clears")},
        {QObject::tr("Zoom"), QObject::tr("Wheel, or right-drag"), QObject::tr("+ and -")},
        {QObject::tr("Zoom to a block"), QObject::tr("Double-click"), QObject::tr("Enter")},
        {QObject::tr("Pan"), QObject::tr("Left-drag"), QObject::tr("Shift+arrows, Page Up, Page Down")},
        {QObject::tr("Copy, inspect and more"), QObject::tr("Right-click"), QObject::tr("Menu key")},
        {QObject::tr("Show everything"), QObject::tr("Right double-click"), QObject::tr("Home")}};
    QString table =
        QObject::tr("<table cellpadding=5><tr><th></th><th align=left>Mouse</th><th align=left>Keyboard</th></tr>");
    for (const auto& [task, mouse, keys] : controls) {
        table += QString("<tr><td><b><nobr>%1</nobr></b></td><td><nobr>%2</nobr></td><td><nobr>%3</nobr></td></tr>")
                     .arg(task, mouse, keys);
    }
    QMessageBox(QMessageBox::NoIcon, QObject::tr("Using the map"), table + "</table>", QMessageBox::Ok, parent).exec();
}

void showAbout(QWidget* parent, const QString& renderer) {
    QMessageBox::about(parent, QObject::tr("About fragscope"),
                       QObject::tr("<h3>fragscope %1</h3><p>See a process's address space, and what breaks it up.</p>"
                                   "<p>MIT licence. Built with Qt %2.<br>Drawing with %3.</p>")
                           .arg(FRAGSCOPE_VERSION, qVersion(), renderer.toHtmlEscaped()));
}

} // namespace fragscope::gui
