#pragma once

#include "engine/model/result.h"

#include <QString>

class QWidget;

namespace fragscope::gui {

/// Empty if the user cancels. `name` is the suggestion, without `suffix`.
QString askWhereToSave(QWidget* parent, const QString& title, QString name, const QString& kind, const QString& suffix);

void showError(QWidget* parent, const Error& error);
void showControls(QWidget* parent);
void showAbout(QWidget* parent, const QString& renderer);

} // namespace fragscope::gui
