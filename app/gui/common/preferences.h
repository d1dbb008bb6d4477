#pragma once

#include "render/palette.h"

#include <QByteArray>
#include <QStringList>

namespace fragscope {

enum class ThemeChoice : std::uint8_t { System, Light, Dark };

template <>
inline constexpr std::array<const char*, 3> enumNames<ThemeChoice>{"system", "light", "dark"};

enum class View : std::uint8_t { Memory, AddressSpace };

template <>
inline constexpr std::array<const char*, 2> enumNames<View>{"memory", "address-space"};

} // namespace fragscope

namespace fragscope::gui {

/// What was last entered in the dialogs that start a trace.
struct TraceChoices {
    QString command;
    QString folder;
    QString environment;
    QString wrappers;
    /// The folder of the last trace's file.
    QString destination;
    /// Positions in the list of what to record, for a launch and for a join.
    int launchDepth = 0;
    int joinDepth = 1;
    bool children = false;
    bool lowFrag = false;
};

/// What the window remembers from one run to the next.
struct Preferences {
    QByteArray geometry;
    QByteArray splitter;
    int panel = 0;
    ThemeChoice theme = ThemeChoice::System;
    Colouring colouring = Colouring::ByKind;
    /// Unset until the user chooses one.
    std::optional<View> view;
    int liveMilliseconds = 1000;
    QString remoteCommand;
    TraceChoices trace;
    QString editorCommand;
    /// Newest first.
    QStringList recentFiles;

    static Preferences load();
    void save() const;
    void addRecentFile(const QString& path);
};

} // namespace fragscope::gui
