#pragma once

#include "engine/model/text.h"
#include "engine/model/units.h"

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
