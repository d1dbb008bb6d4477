#pragma once

#include "engine/analysis/usage/summary.h"
#include "engine/base/progress.h"
#include "engine/base/result.h"
#include "engine/store/database/damage.h"
#include "engine/store/database/sqlite.h"

#include <fmt/format.h>

namespace fragscope {

/// `value` is what was read from `text`.
template <typename T>
T required(std::optional<T> value, std::string_view text) {
    if (!value) {
        throw Damage(fmt::format(R"("{:.40}" is not a known value)", text));
    }
    return *value;
}

template <typename Enum>
Enum requiredEnum(std::string_view name) {
    return required(enumNamed<Enum>(name), name);
}

/// Reads one capture out of the tables, of any format version so far. Throws Damage and sql::Failure.
Result<CapturePtr> loadCapture(const sql::Database& database, const CaptureEntry& entry, Progress& progress);

} // namespace fragscope
