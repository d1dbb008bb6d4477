#pragma once

#include "engine/report/sample_export.h"
#include "engine/store/sample_tables.h"
#include "engine/store/schema.h"

#include <sstream>

namespace fragscope::test {

inline void storeAndExport(std::span<const Sample> samples) {
    sql::Database database(":memory:", sql::Database::Mode::Create);
    createSchema(database);
    SampleWriter file(database);
    SampleExport table(std::nullopt);
    std::ostringstream out;
    for (const Sample& sample : samples) {
        file.append(sample);
        table.survey(sample);
        table.writeRows(out, sample);
    }
}

} // namespace fragscope::test
