#include "app/cli/input.h"
#include "engine/base/units.h"
#include "engine/os/program.h"
#include "engine/trace/tracer.h"

#include <fmt/format.h>

namespace fragscope::cli {
namespace {

struct Options {
    TracePlan plan;
    std::optional<std::string> process;
    Destination output;

    void declare(Parameters& parameters) {
        parameters.words(
            plan.launch.command,
            {"COMMAND", AfterDashes,
             "The command to run. fragscope-cli exits with its status, or with 2 if the trace was not saved in full"});
        parameters.text(process, {"--pid", Optional, "Join this running process instead, and leave it running", "PID"});
        parameters.parsed(plan.duration, parseDuration, {"--for", Optional, "Stop tracing after this long", "TIME"});
        parameters.flag(plan.options.children, "--children", "Also trace its children, and theirs");
        output.declare(parameters, Required, "The file to write");
        declareContents(parameters, plan.contents);
        parameters.flag(plan.options.heap, "--heap", "Also record every heap block, with a sample of the stacks");
        parameters.flag(plan.options.allStacks, "--all-stacks", "Record every heap block, with the stack of each");
        parameters.flag(plan.options.lowFrag, "--low-frag",
                        "Round requests up to size classes, and set the heaps up to fragment less");
        parameters.parsed(plan.every, parseDuration,
                          {"--every", Optional, "The interval between captures (default: 1s)", "TIME"});
        declareNaming(parameters, plan.symbols, plan.options.wrappers);
    }
};

void sayFailures(const std::string& path, const TraceOutcome& outcome) {
    const TraceInfo& info = outcome.info;
    const auto subject = TraceReport{.file = path, .reading = {.process = std::to_string(outcome.pid)}}.open();
    std::uint64_t told = 0;
    for (std::size_t i = 0; subject && i < subject->traced->failures.size(); ++i) {
        say(subject->traced->failures[i].finding.text);
        told += subject->traced->failures[i].failure.count;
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

// The summary goes to standard error, since standard output belongs to the traced command.
Result<ExitStatus> sumUp(const std::string& path, const TraceOutcome& outcome) {
    const TraceInfo& info = outcome.info;
    say(outcome.keptNote);
    if (outcome.loss) {
        say(info.exitStatus ? fmt::format("The program ended with status {}.", *info.exitStatus) : "");
        say(info.hasEnded ? "" : "The program is still running.");
        return fail(*outcome.loss);
    }
    if (info.options.lowFrag) {
        sayHeapModes(info);
    }
    if (info.failureCount > 0) {
        sayFailures(path, outcome);
    }
    if (info.exitStatus && !info.hasExitCapture && info.notes.empty()) {
        say(fmt::format("The program ended with status {} and no last capture, as after a crash, a kill or a move to "
                        "the background.",
                        *info.exitStatus));
    }
    say(fmt::format("Traced {}{} into {}, and lost {}.{}{}", formatCount(info.eventCount, "event"),
                    outcome.processCount > 1 ? fmt::format(" of {} processes", outcome.processCount) : "", path,
                    info.lost == 0 ? "none" : formatCount(static_cast<std::int64_t>(info.lost)),
                    outcome.captureCount > 0 ? "" : " The file holds no capture.",
                    info.hasEnded ? "" : " The program is still running."));
    return static_cast<ExitStatus>(info.exitStatus.value_or(0));
}

Result<ExitStatus> run(const Options& options) {
    TracePlan plan = options.plan;
    if (plan.launch.command.empty() == !options.process) {
        return fail(Cause::BadInput, options.process ? "There are two things to trace." : "There is nothing to trace.",
                    "Give a command after --, or else --pid.");
    }
    if (options.process) {
        plan.pid = parseNumber<Pid>(*options.process);
        if (!plan.pid || plan.options.lowFrag) {
            return fail(Cause::BadInput, plan.pid ? "--low-frag changes a heap for good, so it does not go with --pid."
                                                  : fmt::format(R"(--pid: "{}" is not a pid.)", *options.process));
        }
    }
    plan.options.heap = plan.options.heap || plan.options.allStacks;
    plan.output = options.output.request("trace", Writing::Lasting);
    plan.onNote = [](const std::string& note) { printWarnings({&note, 1}); };
    catchInterruptions(plan.pid ? Keyboard::IsOurs : Keyboard::IsTheChilds);
    return options.output.requireApartFrom(plan.launch.command)
        .and_then([&] { return trace(plan, interruption()); })
        .and_then([&](const TraceOutcome& outcome) { return sumUp(options.output.path.value_or(""), outcome); });
}

} // namespace

Command traceCommand() {
    return makeCommand("trace", "Record the memory calls of a command or a running process, with their call stacks",
                       run);
}

} // namespace fragscope::cli
