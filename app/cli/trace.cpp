#include "app/cli/command.h"
#include "engine/base/units.h"
#include "engine/os/program.h"
#include "engine/trace/tracer.h"

#include <fmt/core.h>

namespace fragscope::cli {
namespace {

void sayFailures(const std::string& path, const TraceInfo& info) {
    Progress progress;
    const auto source = openSource(path, {.withTrace = true}, progress);
    std::uint64_t told = 0;
    for (std::size_t i = 0; source && source->traced && i < source->traced->failures.size(); ++i) {
        say(source->traced->failures[i].finding.text);
        told += source->traced->failures[i].failure.count;
    }
    if (told < info.failureCount) {
        say(fmt::format("{} failed elsewhere.",
                        formatCount(info.failureCount - told, told > 0 ? "more call" : "call")));
    }
}

void sayHeapModes(const TraceInfo& info) {
    for (const HeapSetting& heap : info.heaps) {
        say(fmt::format(R"({} ran in the mode "{}"{}.)",
                        heap.handle == 0 ? "malloc" : "The heap " + formatAddress(heap.handle), nameOf(heap.mode),
                        heap.isRounded ? ", with requests rounded to size classes" : ""));
    }
}

// On standard error, since standard output is the command's.
Result<ExitStatus> sumUp(const std::string& path, const TraceOutcome& outcome) {
    const TraceInfo& info = outcome.info;
    say(outcome.keptNote);
    if (outcome.loss) {
        say(info.exitStatus ? fmt::format("The program ended with status {}.", *info.exitStatus)
                            : "The program is still running.");
        return fail(*outcome.loss);
    }
    if (info.options.lowFrag) {
        sayHeapModes(info);
    }
    if (info.failureCount > 0) {
        sayFailures(path, info);
    }
    if (info.exitStatus && !info.hasExitCapture && info.notes.empty()) {
        say(fmt::format("The program ended with status {} and no last capture, as after a crash, a kill or a move to "
                        "the background.",
                        *info.exitStatus));
    }
    say(fmt::format("Traced {} into {}, and lost {}.{}{}", formatCount(info.eventCount, "event"), path,
                    info.lost == 0 ? "none" : formatCount(static_cast<std::int64_t>(info.lost)),
                    outcome.captureCount > 0 ? "" : " The file holds no capture.",
                    info.exitStatus ? "" : " The program is still running."));
    return static_cast<ExitStatus>(info.exitStatus.value_or(0));
}

Result<ExitStatus> run(const Arguments& arguments) {
    if (!arguments.has("COMMAND")) {
        return fail(Cause::BadInput, "There is nothing to trace.", "Give a command after --.");
    }
    const std::string path = arguments.value(outputOption);
    const bool allStacks = arguments.has("--all-stacks");
    TracePlan plan{.launch = {arguments.values("COMMAND")},
                   .options = {arguments.has("--heap") || allStacks, allStacks, arguments.has("--low-frag")},
                   .output = outputRequest(arguments, "trace", Writing::Lasting),
                   .contents = contentsOf(arguments),
                   .onNote = [](const std::string& note) { printWarnings({&note, 1}); }};
    catchInterruptions(Keyboard::IsTheChilds);
    return readOption(arguments, "--every", parseDuration, plan.every)
        .and_then([&] { return trace(plan, interruption()); })
        .and_then([&](const TraceOutcome& outcome) { return sumUp(path, outcome); });
}

} // namespace

Command traceCommand() {
    using enum Parameter::Arity;
    return {"trace",
            "Run a command, and record its calls for memory with their stacks",
            {{"COMMAND", AfterDashes,
              "The command to run. fragscope-cli exits as it does, or with 2 if the trace was not saved whole"},
             {outputOption, Required, "The file to write", "FILE"},
             forceOption(),
             contentsOption(),
             {"--heap", Flag, "Also record every block of the heap, with a sample of the stacks"},
             {"--all-stacks", Flag, "The same, with the stack of every block"},
             {"--low-frag", Flag, "Round requests up to size classes, and set the heaps up to fragment less"},
             {"--every", Optional, "The interval between captures (default: 1s)", "TIME"}},
            run};
}

} // namespace fragscope::cli
