#include "engine/store/writer/trace_writer.h"

#include "engine/store/database/schema.h"

#include <fmt/ranges.h>

#include <utility>

namespace fragscope {
namespace {

void writeInfo(sql::Database& database, const TraceBatch& batch) {
    const TraceInfo& info = batch.info;
    for (const char* const table : {"trace", "trace_notes", "trace_heaps", "trace_failures"}) {
        database.reused(fmt::format("DELETE FROM {} WHERE member = ?", table)).with(batch.member).step();
    }
    const TraceOptions& options = info.options;
    database.inserter("trace", 20)
        .with(batch.revision, options.heap, options.allStacks, options.lowFrag, info.program, info.eventCount,
              info.lost, info.failureCount, info.exitStatus, info.hasExitCapture, soleRecording, batch.member,
              batch.pid, batch.firstCapture, options.children, fmt::format("{}", fmt::join(options.wrappers, "\n")),
              info.hasEnded, info.lacksOlderBlocks, info.peakCapture, info.peakBytes)
        .step();
    for (const std::string& note : info.notes) {
        database.inserter("trace_notes", 3).with(note, soleRecording, batch.member).step();
    }
    for (const HeapSetting& heap : info.heaps) {
        database.inserter("trace_heaps", 5)
            .with(heap.handle, nameOf(heap.mode), heap.isRounded, soleRecording, batch.member)
            .step();
    }
    for (const Failure& f : info.failures) {
        database.inserter("trace_failures", 14)
            .with(nameOf(f.call), f.size, f.reserveOnly, f.isChange, f.window.start, f.window.end, f.error, f.stack,
                  f.thread, f.time, f.count, f.captureNumber, soleRecording, batch.member)
            .step();
    }
}

} // namespace

void TraceBatch::write(sql::Database& database, std::size_t nextCapture) const {
    writeInfo(database, *this);
    for (const auto& [path, buildId] : info.buildIds) {
        database.reused("INSERT OR REPLACE INTO trace_modules VALUES (?, ?, ?, ?)")
            .with(path, buildId, soleRecording, member)
            .step();
    }
    for (const auto& [site, ofSite] : frames) {
        for (std::size_t depth = 0; const Frame& frame : ofSite) {
            database.reused("INSERT OR REPLACE INTO trace_frames VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")
                .with(site, depth++, frame.function, frame.module, frame.file, frame.line, frame.offset, soleRecording,
                      member)
                .step();
        }
    }
    for (const Stream stream : allOf<Stream>()) {
        if (const std::string& bytes = chunks[indexOf(stream)]; !bytes.empty()) {
            database.inserter("trace_chunks", 6)
                .with(std::nullopt, soleRecording, member, nameOf(stream), nextCapture, sql::Blob{bytes})
                .step();
        }
    }
}

StackId TraceWriter::add(std::span<const SiteId> sites) {
    stackCoder_.encode(sites, chunkOf(Stream::Stacks));
    return ++stackCount_;
}

TraceBatch TraceWriter::takeBatch() {
    chunkOf(Stream::Mappings) = mappings_.bytes();
    chunkOf(Stream::Heap) = heap_.bytes();
    mappings_.startChunk();
    heap_.startChunk();
    ++batch_.revision;
    TraceBatch next{batch_.member, batch_.pid, batch_.revision, batch_.firstCapture, batch_.info};
    next.info.buildIds.clear();
    return std::exchange(batch_, std::move(next));
}

} // namespace fragscope
