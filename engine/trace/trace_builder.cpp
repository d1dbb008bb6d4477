#include "engine/trace/trace_builder.h"

#include "engine/base/text.h"
#include "engine/os/file_system.h"
#include "engine/os/files.h"
#include "engine/symbols/debug_files.h"
#include "engine/trace/hooked_process.h"

namespace fragscope {
namespace {

using hook::RecordType;

/// Limits for a target that endlessly creates heaps or tries to exec.
constexpr std::size_t mostHeaps = 1024;
constexpr std::size_t mostNotes = 20;

} // namespace

Failure* TraceBuilder::take(const Record& record) {
    switch (record.heading.type) {
    case RecordType::Event: takeEvent(record); break;
    case RecordType::Failure:
    case RecordType::CapturedFailure: return takeFailure(record);
    case RecordType::Stack:
        stacks_.addStack(record.word(0), record.payload.subspan(record.payload.empty() ? 0 : 1));
        break;
    case RecordType::Module: takeModule(record); break;
    case RecordType::Heap: takeHeap(record); break;
    case RecordType::Attach: takeAttach(record); break;
    case RecordType::Leave:
        leaving_ = {static_cast<hook::Obstacle>(record.word(0)), record.textAfter(1), timeNow()};
        break;
    case RecordType::Stay: leaving_.reset(); break;
    case RecordType::Start:
    case RecordType::Exit:
    case RecordType::Child:
    case RecordType::Padding: break;
    }
    return nullptr;
}

void TraceBuilder::takeRareEvent(const Record& record) {
    addEvent(record.heading, record.fields());
}

Failure* TraceBuilder::takeFailure(const Record& record) {
    const hook::Fields fields = record.fields();
    std::vector<Failure>& failures = info().failures;
    ++info().failureCount;
    if (const auto known = failuresBySite_.find(fields.heap); known != failuresBySite_.end()) {
        ++failures[known->second].count;
        return nullptr;
    }
    if (record.heading.type != RecordType::CapturedFailure || failures.size() == hook::mostFailuresCaptured) {
        return nullptr;
    }
    failuresBySite_[fields.heap] = failures.size();
    failures.push_back({.call = record.heading.call,
                        .size = bounded(fields.size),
                        .reserveOnly = record.heading.flag,
                        .isChange = record.heading.action == Action::Change,
                        .window = {bounded(fields.address), bounded(fields.windowEnd)},
                        .error = messageFor({static_cast<int>(fields.error), std::system_category()}),
                        .stack = stacks_.idOf(fields.stack),
                        .thread = static_cast<std::uint32_t>(fields.thread),
                        .time = static_cast<std::int64_t>(bounded(fields.time))});
    return &failures.back();
}

// The file of a server that has run for days may have been replaced, so the id in its memory comes first.
std::string TraceBuilder::buildIdOf(Address start, const std::string& path) const {
    const Module* const module = before_ ? itemAt<Module>(before_->modules(), start, &Module::range) : nullptr;
    return module && module->buildId != StringId::None ? before_->text(module->buildId)
                                                       : buildIdOfFile(pathFromUtf8(validUtf8(path)));
}

// The loader names a library by the symbolic link that it found, but a capture names it by the file itself.
void TraceBuilder::takeModule(const Record& record) {
    std::string path = record.textAfter(3);
    std::error_code missing;
    if (const auto resolved = resolvedPath(pathFromUtf8(validUtf8(path)));
        resolved && std::filesystem::exists(*resolved, missing)) {
        path = toUtf8(*resolved);
    }
    if (record.heading.flag) {
        info().program = path;
    }
    stacks_.addModule({record.word(0), record.word(1)}, record.word(2), path, buildIdOf(record.word(0), path));
}

void TraceBuilder::takeHeap(const Record& record) {
    std::vector<HeapSetting>& heaps = info().heaps;
    const Address handle = bounded(record.word(0));
    std::erase_if(heaps, [handle](const HeapSetting& heap) { return heap.handle == handle; });
    if (record.word(1) < enumCount<HeapMode> && heaps.size() < mostHeaps) {
        heaps.push_back({handle, static_cast<HeapMode>(record.word(1)), record.heading.flag});
    }
}

void TraceBuilder::takeAttach(const Record& record) {
    if (std::exchange(wasAttached_, true)) {
        endProgram();
    }
    ring_ = {record.word(0), record.word(1)};
}

void TraceBuilder::settleExec(bool hasEnded) {
    constexpr Timestamp longestExec = 1000;
    if (!leaving_ ||
        (!hasEnded && leaving_->obstacle == hook::Obstacle::None && timeNow() - leaving_->time < longestExec)) {
        return;
    }
    const std::string cause = describe(leaving_->obstacle, leaving_->path);
    if (info().notes.size() < mostNotes) {
        info().notes.push_back(cause + " After the traced program ran it with exec, only captures were recorded.");
    }
    endProgram();
}

void TraceBuilder::endProgram() {
    leaving_.reset();
    before_.reset();
    live_ = {};
    hasExeced_ = true;
    const std::int64_t now = timeNow() * 1000;
    writer_.add(Event{.action = Action::Unmap, .call = Call::Exec, .size = highestCeiling, .time = now});
    writer_.add(Event{.action = Action::DestroyHeap, .call = Call::Exec});
    stacks_.forgetModules();
    ring_ = {};
}

} // namespace fragscope
