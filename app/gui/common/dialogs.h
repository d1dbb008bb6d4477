#pragma once

#include "engine/store/output/output_file.h"

#include <QString>

class QWidget;

namespace fragscope::gui {

/// Returns an empty path if the user cancels. Suggests `knownPath` if given, and otherwise `name` plus `suffix`.
QString askWhereToSave(QWidget* parent, const QString& title, QString name, const QString& kind, const QString& suffix,
                       const QString& knownPath = {});
/// The request for a path from askWhereToSave(), where the user has already agreed to replace an existing file.
OutputRequest confirmedOutput(const QString& path, FileKind kind = FileKind::Captures);

void showError(QWidget* parent, const Error& error);
void showControls(QWidget* parent);
void showAbout(QWidget* parent, const QString& renderer);

} // namespace fragscope::gui
