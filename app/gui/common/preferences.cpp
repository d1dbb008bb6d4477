#include "app/gui/common/preferences.h"

#include <QFileInfo>
#include <QSettings>

namespace fragscope::gui {
namespace {

constexpr qsizetype mostRecentFiles = 8;
constexpr int shortestLiveMilliseconds = 100;

QSettings openSettings() {
    return {QSettings::IniFormat, QSettings::UserScope, "fragscope", "fragscope"};
}

template <typename Enum>
Enum enumFrom(const QVariant& value, Enum fallback) {
    return enumNamed<Enum>(value.toString().toStdString()).value_or(fallback);
}

template <typename Enum>
QString toText(Enum value) {
    return QString::fromStdString(std::string(nameOf(value)));
}

} // namespace

Preferences Preferences::load() {
    const QSettings settings = openSettings();
    const Preferences defaults;
    return {.geometry = settings.value("geometry").toByteArray(),
            .splitter = settings.value("splitter").toByteArray(),
            .panel = settings.value("panel").toInt(),
            .theme = enumFrom(settings.value("theme"), defaults.theme),
            .colouring = enumFrom(settings.value("colouring"), defaults.colouring),
            .view = enumNamed<View>(settings.value("view").toString().toStdString()),
            .liveMilliseconds = std::max(shortestLiveMilliseconds,
                                         settings.value("liveMilliseconds", defaults.liveMilliseconds).toInt()),
            .remoteCommand = settings.value("remoteCommand").toString(),
            .trace = {.command = settings.value("traceCommand").toString(),
                      .folder = settings.value("traceFolder").toString(),
                      .environment = settings.value("traceEnvironment").toString(),
                      .wrappers = settings.value("traceWrappers").toString(),
                      .destination = settings.value("traceDestination").toString(),
                      .launchDepth = settings.value("traceLaunchDepth", defaults.trace.launchDepth).toInt(),
                      .joinDepth = settings.value("traceJoinDepth", defaults.trace.joinDepth).toInt(),
                      .children = settings.value("traceChildren").toBool(),
                      .lowFrag = settings.value("traceLowFrag").toBool()},
            .editorCommand = settings.value("editorCommand").toString(),
            .recentFiles = settings.value("recentFiles").toStringList()};
}

void Preferences::save() const {
    QSettings settings = openSettings();
    settings.setValue("geometry", geometry);
    settings.setValue("splitter", splitter);
    settings.setValue("panel", panel);
    settings.setValue("theme", toText(theme));
    settings.setValue("colouring", toText(colouring));
    settings.setValue("view", view ? toText(*view) : QString());
    settings.setValue("liveMilliseconds", liveMilliseconds);
    settings.setValue("remoteCommand", remoteCommand);
    settings.setValue("traceCommand", trace.command);
    settings.setValue("traceFolder", trace.folder);
    settings.setValue("traceEnvironment", trace.environment);
    settings.setValue("traceWrappers", trace.wrappers);
    settings.setValue("traceDestination", trace.destination);
    settings.setValue("traceLaunchDepth", trace.launchDepth);
    settings.setValue("traceJoinDepth", trace.joinDepth);
    settings.setValue("traceChildren", trace.children);
    settings.setValue("traceLowFrag", trace.lowFrag);
    settings.setValue("editorCommand", editorCommand);
    settings.setValue("recentFiles", recentFiles);
}

void Preferences::addRecentFile(const QString& path) {
    const QString absolute = QFileInfo(path).absoluteFilePath();
    recentFiles.removeAll(absolute);
    recentFiles.prepend(absolute);
    recentFiles = recentFiles.mid(0, mostRecentFiles);
}

} // namespace fragscope::gui
