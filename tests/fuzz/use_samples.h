#pragma once

#include "engine/report/reports/sample_export.h"
#include "engine/store/database/sample_tables.h"
#include "engine/store/database/schema.h"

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
