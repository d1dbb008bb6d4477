#pragma once

#include "engine/base/text.h"
#include "engine/base/units.h"

#include <QString>

namespace fragscope {

/// Untrusted bytes as text that is safe to show.
inline QString toDisplay(std::string_view bytes) {
    return QString::fromStdString(printable(bytes));
}

inline QString sizeText(Bytes size) {
    return QString::fromStdString(formatSize(size));
}

} // namespace fragscope
