#include "engine/store/writer/trace_writer.h"

#include "engine/store/database/schema.h"

namespace fragscope {

StackId TraceWriter::add(std::span<const SiteId> sites) {
    stackCoder_.encode(sites, stacks_);
    return ++stackCount_;
}

void TraceWriter::writeInfo(const sql::Database& database) {
    database.execute("DELETE FROM trace; DELETE FROM trace_notes; DELETE FROM trace_heaps; DELETE FROM trace_failures");
    database.prepareInsert("trace", 11)
        .with(++revision_, info.options.heap, info.options.allStacks, info.options.lowFrag, info.program,
              info.eventCount, info.lost, info.failureCount, info.exitStatus, info.hasExitCapture, soleRecording)
        .step();
    for (const std::string& note : info.notes) {
        database.prepareInsert("trace_notes", 2).with(note, soleRecording).step();
    }
    for (const HeapSetting& heap : info.heaps) {
        database.prepareInsert("trace_heaps", 4)
            .with(heap.handle, nameOf(heap.mode), heap.isRounded, soleRecording)
            .step();
    }
    for (const Failure& f : info.failures) {
        database.prepareInsert("trace_failures", 13)
            .with(nameOf(f.call), f.size, f.reserveOnly, f.isChange, f.window.start, f.window.end, f.error, f.stack,
                  f.thread, f.time, f.count, f.captureNumber, soleRecording)
            .step();
    }
}

void TraceWriter::flush(const sql::Database& database, std::size_t nextCapture) {
    writeInfo(database);
    auto insertFrame = database.prepare("INSERT OR REPLACE INTO trace_frames VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
    for (const auto& [site, frames] : frames_) {
        for (std::size_t depth = 0; const Frame& frame : frames) {
            insertFrame
                .with(site, depth++, frame.function, frame.module, frame.file, frame.line, frame.offset, soleRecording)
                .step();
        }
    }
    auto insertChunk = database.prepareInsert("trace_chunks", 5);
    const auto write = [&](Stream stream, std::string_view bytes) {
        if (!bytes.empty()) {
            insertChunk.with(std::nullopt, soleRecording, nameOf(stream), nextCapture, sql::Blob{bytes}).step();
        }
    };
    write(Stream::Stacks, stacks_);
    write(Stream::Mappings, mappings_.bytes());
    write(Stream::Heap, heap_.bytes());
    frames_.clear();
    stacks_.clear();
    mappings_.startChunk();
    heap_.startChunk();
}

} // namespace fragscope
