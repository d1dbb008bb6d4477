#pragma once

#include "engine/store/output/output_file.h"

#include <QString>

class QWidget;

namespace fragscope::gui {

/// Empty if the user cancels. `name` is the suggestion, without `suffix`, unless there is a `knownPath`.
QString askWhereToSave(QWidget* parent, const QString& title, QString name, const QString& kind, const QString& suffix,
                       const QString& knownPath = {});
/// For a path from that dialog, which has asked before it gave one that exists.
OutputRequest confirmedOutput(const QString& path, FileKind kind = FileKind::Captures);

void showError(QWidget* parent, const Error& error);
void showControls(QWidget* parent);
void showAbout(QWidget* parent, const QString& renderer);

} // namespace fragscope::gui
