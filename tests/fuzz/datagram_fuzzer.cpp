// An input is datagrams, each ending at "FRAG" or the end. What they add up to must be fit to store and export.

#include "engine/monitor/senders.h"
#include "engine/report/sample_export.h"
#include "engine/store/sample_tables.h"
#include "engine/store/schema.h"

#include <sstream>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name for it
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace fragscope;
    std::vector<Sample> samples;
    Senders senders;
    for (std::string_view rest(data, size); !rest.empty();) {
        const std::string_view datagram = rest.substr(0, rest.find("FRAG", 1));
        rest.remove_prefix(datagram.size());
        if (auto sample = senders.accept(datagram, "127.0.0.1", 0)) {
            samples.push_back(std::move(*sample));
        }
    }
    if (samples.empty()) {
        return 0;
    }
    const sql::Database database(":memory:", sql::Database::Mode::Create);
    createSchema(database);
    SampleWriter file(database);
    SampleExport table(std::nullopt);
    std::ostringstream out;
    for (const Sample& sample : samples) {
        file.append(sample);
        table.survey(sample);
        table.writeRows(out, sample);
    }
    return 0;
}
