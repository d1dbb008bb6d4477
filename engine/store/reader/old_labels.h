#pragma once

#include "engine/model/label.h"

namespace fragscope {

struct OldLabel {
    LabelKind kind = LabelKind::Plain;
    std::string_view shape;
};

/// Format versions 1 to 3 stored only a label's text. The texts matched here are theirs, and must not change.
OldLabel meaningOfOldLabel(std::string_view label);

} // namespace fragscope
