#include "engine/store/sample_tables.h"

namespace fragscope {
namespace {

template <typename Enum>
void bindAll(sql::Statement& statement, const Readings<Enum>& readings) {
    for (const auto value : readings.values) {
        statement.bind(value);
    }
}

template <typename Enum>
Readings<Enum> readingsFrom(sql::Statement& row) {
    Readings<Enum> readings;
    for (auto& value : readings.values) {
        value = row.nextOptional();
    }
    return readings;
}

} // namespace

SampleWriter::SampleWriter(const sql::Database& database)
    : database_(database), insertSample_(database.prepareInsert("samples", 3 + enumCount<MachineGauge>)),
      insertProcess_(database.prepareInsert("sampled_processes", 4)),
      insertReadings_(database.prepareInsert("readings", 3 + enumCount<Gauge>)) {}

void SampleWriter::append(const Sample& sample) {
    bindAll(insertSample_.with(std::nullopt, sample.time, sample.host), sample.machine);
    insertSample_.step();
    const std::int64_t id = database_.lastRowId();

    std::map<ProcessKey, Written>& running = byHost_[sample.host];
    std::erase_if(running, [&](const auto& entry) {
        const bool gone = sample.find(entry.first) == nullptr;
        if (gone) {
            writeRow(id, {entry.second.id}, false);
        }
        return gone;
    });
    for (const auto& [key, readings] : sample.processes) {
        const auto [entry, isNew] = running.try_emplace(key);
        if (isNew) {
            insertProcess_.with(std::nullopt, key.pid, key.startTime, key.name).step();
            entry->second.id = database_.lastRowId();
        }
        if (isNew || entry->second.readings != readings) {
            entry->second.readings = readings;
            writeRow(id, entry->second, true);
        }
    }
}

void SampleWriter::writeRow(std::int64_t sample, const Written& process, bool running) {
    bindAll(insertReadings_.with(sample, process.id, running), process.readings);
    insertReadings_.step();
}

bool SampleCursor::readMore(const sql::Database& database, std::size_t count, const std::function<void(Sample)>& take) {
    auto samples = database.prepare("SELECT * FROM samples WHERE id > ? ORDER BY id LIMIT ?");
    auto changes = database.prepare("SELECT pid, start_time, name, readings.* FROM readings "
                                    "JOIN sampled_processes ON id = process_id WHERE sample_id = ?");
    std::vector<Sample> batch;
    for (samples.with(lastRead_, count); samples.step();) {
        lastRead_ = samples.next<std::int64_t>();
        // Braces evaluate in order, which is that of the columns.
        Sample& sample = batch.emplace_back(
            Sample{samples.next<Timestamp>(), samples.nextText(), readingsFrom<MachineGauge>(samples)});
        std::map<std::int64_t, ProcessSample>& running = byHost_[sample.host];
        for (changes.with(lastRead_); changes.step();) {
            ProcessKey key{changes.nextOptional<Pid>(), changes.next(), changes.nextText()};
            changes.next();
            const auto process = changes.next<std::int64_t>();
            if (changes.next() == 0) {
                running.erase(process);
            } else {
                running[process] = {std::move(key), readingsFrom<Gauge>(changes)};
            }
        }
        std::ranges::transform(running, std::back_inserter(sample.processes),
                               [](const auto& entry) { return entry.second; });
        sample.sortProcesses();
    }
    // Only now, since a slow taker would keep the writer's log from being emptied.
    for (Sample& sample : batch) {
        take(std::move(sample));
    }
    return !batch.empty();
}

} // namespace fragscope
