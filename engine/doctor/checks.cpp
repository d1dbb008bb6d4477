#include "engine/doctor/checks.h"

#include "engine/analysis/space/fit.h"
#include "engine/analysis/usage/heap_wording.h"
#include "engine/analysis/usage/summary.h"
#include "engine/base/units.h"
#include "engine/os/file_system.h"
#include "engine/os/files.h"
#include "engine/os/program.h"
#include "engine/source/choice.h"
#include "engine/trace/tracer.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

Checked compare(Bytes ours, Bytes systems, Bytes tolerance = 0) {
    const bool agrees = std::max(ours, systems) - std::min(ours, systems) <= tolerance;
    return {agrees ? CheckResult::Agrees : CheckResult::Differs, ours, systems};
}

Checked notChecked(std::string why) {
    return {.note = std::move(why)};
}

bool isAll(const Capture& capture, Range range, State state, bool isWritable) {
    const Region& region = capture.regionHolding(range.start);
    return region.range.contains(range) && region.state == state && region.kind == Kind::Private &&
           region.protection.value_or(Protection()).write == isWritable;
}

Result<TracedMomentPtr> peakIn(const std::filesystem::path& file) {
    Progress& progress = interruption();
    return openSource(toUtf8(file) + "@peak", {}, progress).and_then([&](const Source& source) {
        return loadChosen(source, progress).and_then([&](const Chosen& chosen) {
            return TracePlayer(source.file)
                .momentAt(chosen.entry.value_or(CaptureEntry()), chosen.titled.capture, progress);
        });
    });
}

Checked judge(const TracedMoment& moment) {
    // A program may add a little for alignment.
    constexpr Bytes slack = 256 * kibibyte;
    for (const HeapBlock& block : moment.heap ? std::span(moment.heap->blocks) : std::span<const HeapBlock>()) {
        if (block.size - tracedBlockSize <= slack && !moment.trace->stacks.framesOf(block.stack).empty()) {
            return compare(block.size, tracedBlockSize, slack);
        }
    }
    const std::vector<std::string> warnings = warningsOf(moment);
    return {CheckResult::Differs,
            {},
            tracedBlockSize,
            warnings.empty() ? "The trace lacks the child's block, or its call stack." : warnings.front()};
}

} // namespace

Checked checkLayout(const Capture& capture, const ChildsAnswers& answers) {
    // The child's stack may grow after it has asked.
    Checked checked = compare(summarize(capture).figures.used, answers.used, 256 * kibibyte);
    const Range shape = answers.shape;
    const Address middle = shape.start + shape.size() / 2;
    if (!capture.limits().space().contains(shape) || !isAll(capture, {shape.start, middle}, State::Reserved, false) ||
        !isAll(capture, {middle, shape.end}, State::Committed, true)) {
        checked.result = CheckResult::Differs;
        checked.note =
            fmt::format("The child's two regions at {} are not shown as it made them.", formatAddress(shape.start));
    }
    return checked;
}

Checked checkLargestBlock(const Capture& capture, const ChildsAnswers& answers) {
    const auto [size, within] = answers.largest;
    const Constraints constraints{.within = within.empty() ? std::nullopt : std::optional(within)};
    const auto fit = fitRequest(capture, {capture.limits().pageSize, constraints, true});
    return fit ? compare(fit->largest, size) : notChecked(fit.error().message);
}

Checked checkWorkingSet(const Capture& capture, const ChildsAnswers& answers) {
    if (capture.pages() == nullptr || !answers.residentInShape) {
        return notChecked("The system does not say which pages are in RAM.");
    }
    return compare(capture.pages()->resident().sizeWithin(answers.shape), *answers.residentInShape);
}

Checked checkHeap(const Capture& capture, const ChildsAnswers& answers) {
    const Heap* const heap = capture.heap().get();
    if (heap == nullptr || !heap->isRead() || !heap->sums().knowsUse()) {
        return notChecked(whyNoHeap(capture, heap).message);
    }
    // The system counts the blocks in thread caches as in use.
    return compare(heap->sums().live, answers.heapInUse, answers.heapInUse / 50);
}

Checked checkTrace(const std::vector<std::string>& command) {
    std::error_code noFolder;
    const auto file =
        std::filesystem::temp_directory_path(noFolder) / fmt::format("fragscope-doctor-{}.fragscope", ownPid());
    const TracePlan plan{.launch = {.command = command, .streams = Subprocess::Streams::Piped},
                         .options = {.heap = true},
                         .output = {file, "doctor"}};
    const auto outcome = trace(plan, interruption());
    if (!outcome) {
        return notChecked(outcome.error().text());
    }
    const auto moment = outcome->loss ? fail(*outcome->loss) : peakIn(file);
    discardFile(file);
    if (outcome->info.eventCount == 0 && !outcome->info.notes.empty()) {
        return notChecked(outcome->info.notes.front());
    }
    return moment ? judge(**moment) : notChecked(moment.error().text());
}

} // namespace fragscope
