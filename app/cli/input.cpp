#include "app/cli/input.h"

#include "engine/analysis/findings/growth.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"
#include "engine/os/program.h"
#include "engine/remote/remote.h"
#include "engine/store/reader/trace_player.h"

#include <fmt/format.h>

namespace fragscope::cli {

void Machine::declare(Parameters& parameters) {
    parameters.text(
        via, {"--via", Optional,
              R"(Look for processes on another machine, through "ssh HOST", "adb shell" or "docker exec -i NAME")",
              "COMMAND"});
}

Result<ProbePtr> Machine::connect() const {
    return via ? connectVia(*via, interruption()) : thisMachine();
}

void declareNaming(Parameters& parameters, SymbolSources& symbols, std::vector<std::string>& wrappers) {
    parameters.words(wrappers, {"--wrapper", Repeated,
                                "A function that only allocates for its caller; * stands for any text", "NAME"});
    parameters.words(symbols.folders,
                     {"--symbols", Repeated, "A folder with debug files, for the names in a trace", "PATH"});
    parameters.flag(symbols.asksServers, "--symbol-servers",
                    "Also ask the servers in DEBUGINFOD_URLS or _NT_SYMBOL_PATH");
}

void Reading::declare(Parameters& parameters) {
    parameters.choice(detail,
                      {"--detail", Optional,
                       fmt::format("How much to read of a live process or a dump (default: {})", nameOf(usualDetail)),
                       "LEVEL"});
    parameters.text(process,
                    {"--process", Optional, "Which process to read from a file that holds several", "PID|NAME"});
    parameters.parsed(addressSpace.bits,
                      [](const std::string& word) { return Result<std::optional<int>>(parseNumber<int>(word)); },
                      {"--bits",
                       Optional,
                       "The bitness of the process in a dump or listing (default: stated or inferred)",
                       "BITS",
                       {"32", "64"}});
    parameters.parsed(addressSpace.ceiling, parseSize,
                      {"--ceiling", Optional,
                       "The end of its address space, such as 3G or 0xc0000000 (default: stated or inferred)",
                       "ADDRESS"});
    machine.declare(parameters);
    declareNaming(parameters, naming.symbols, naming.wrappers);
}

Result<Source> Reading::open(const std::string& source) const {
    Progress progress;
    auto opened = machine.connect().and_then([&](const ProbePtr& probe) {
        return openSource(source, {detail.value_or(usualDetail), leaks, probe, addressSpace, process, naming},
                          progress);
    });
    if (opened && opened->isLive() && (addressSpace.bits || addressSpace.ceiling)) {
        return fail(Cause::BadInput,
                    "--bits and --ceiling are for dumps and listings, and this source is a live process.");
    }
    return opened;
}

Parameter sourceParameter(std::string name, Parameter::Arity arity) {
    return {std::move(name), arity,
            "A pid, a process name, container:NAME, a capture file, a dump or listing, FILE@N, FILE@peak, or - for "
            "standard input"};
}

Result<Subject> subjectOf(Source source) {
    Progress progress;
    return loadChosen(source, progress).map([&](Chosen&& chosen) {
        return Subject{std::move(source), std::move(chosen)};
    });
}

Result<Subject> lastTracedOf(Source source) {
    const auto isTraced = [&](const CaptureEntry& entry) {
        return source.file && source.file->isTrace(entry.recording);
    };
    const auto last = std::ranges::find_if(source.entries.rbegin(), source.entries.rend(), isTraced);
    // Nothing is picked if that is the last of all, so that a file of several processes still gets its warning.
    if (!source.picked && last != source.entries.rend() && last != source.entries.rbegin()) {
        source.picked = static_cast<std::size_t>(source.entries.rend() - last - 1);
    }
    return subjectOf(std::move(source));
}

Result<std::shared_ptr<const Finding>> growthUpTo(const Subject& subject) {
    if (!subject.source.file || !subject.chosen.entry) {
        return nullptr;
    }
    Progress progress;
    return findGrowth(
               historyOf(subject.source.entries, *subject.chosen.entry),
               [&](const CaptureEntry& entry) { return subject.source.file->load(entry, progress); },
               subject.traced && subject.traced->heap)
        .map([](const std::optional<Finding>& growth) {
            return growth ? std::make_shared<const Finding>(*growth) : nullptr;
        });
}

Result<Subject> replayTrace(Subject subject) {
    const CaptureFilePtr file = subject.source.file;
    const std::optional<CaptureEntry> entry = subject.chosen.entry;
    if (!file || !entry || !file->isTrace(entry->recording)) {
        return subject;
    }
    Progress progress;
    return TracePlayer(file, subject.source.editTrace)
        .momentAt(*entry, subject.capture(), progress)
        .map([&](const TracedMomentPtr& traced) {
            subject.traced = traced;
            return std::move(subject);
        });
}

std::vector<std::string> warningsOf(const Source& source, const Capture* capture) {
    std::vector<std::string> warnings = source.warnings;
    if (capture) {
        std::ranges::move(warningsOf(*capture), std::back_inserter(warnings));
    }
    if (std::string doubt = source.doubtAboutItsEnd(); !doubt.empty()) {
        warnings.push_back(std::move(doubt));
    }
    if (source.inferred) {
        warnings.emplace_back("If what was inferred is wrong, set it with --bits or --ceiling.");
    }
    return warnings;
}

std::vector<std::string> warningsOf(const Subject& subject) {
    std::vector<std::string> warnings = warningsOf(subject.source, subject.capture().get());
    if (subject.chosen.warning) {
        warnings.insert(warnings.begin(), *subject.chosen.warning);
    }
    if (subject.traced) {
        std::ranges::move(warningsOf(*subject.traced), std::back_inserter(warnings));
    }
    return warnings;
}

std::string noteOnThePeak(const Subject& subject) {
    const TracedMomentPtr& moment = subject.traced;
    if (!moment || !moment->heap || !subject.chosen.entry || subject.source.picked) {
        return {};
    }
    const TraceInfo& info = moment->trace->info;
    if (info.peakCapture == 0 || info.peakCapture == subject.chosen.entry->number) {
        return {};
    }
    return fmt::format(R"(This is the last capture{}. At the peak, about {} was in use: ask for "{}@peak".)",
                       info.hasExitCapture ? ", taken as the program exited" : "", formatSize(info.peakBytes),
                       subject.source.name);
}

Result<ExitStatus> printReportOn(const Result<Subject>& subject, const ReportMaker& makeReport, Form form) {
    return subject.and_then(makeReport).and_then([&](Report&& report) {
        report.warnings = warningsOf(*subject);
        return print(report, form);
    });
}

void SourceReport::declare(Parameters& parameters) {
    parameters.text(source, sourceParameter());
    reading.declare(parameters);
    form.declare(parameters);
}

Result<Subject> SourceReport::open(Result<Subject> (*choose)(Source)) const {
    return reading.open(source).and_then([&](Source&& opened) -> Result<Subject> {
        if (opened.isLive() && !reading.process.empty()) {
            return fail(Cause::BadInput, "--process picks from a file, and this source is a live process.");
        }
        return choose(std::move(opened));
    });
}

Result<ExitStatus> SourceReport::print(const ReportMaker& makeReport) const {
    return printReportOn(open(), makeReport, form);
}

void TraceReport::declare(Parameters& parameters) {
    parameters.text(file, {"FILE", Required, "A trace, FILE@N for its capture N, or FILE@peak (default: the last)"});
    declareChoice(parameters);
    form.declare(parameters);
}

void TraceReport::declareChoice(Parameters& parameters) {
    parameters.text(reading.process,
                    {"--process", Optional, "Which process to read from a trace of several", "PID|NAME"});
    declareNaming(parameters, reading.naming.symbols, reading.naming.wrappers);
}

Result<Subject> TraceReport::open() const {
    auto subject = reading.open(file).and_then(lastTracedOf).and_then(replayTrace);
    if (subject && !subject->traced) {
        return fail(Cause::BadInput, file + " is not a trace.",
                    R"(Make one with "fragscope-cli trace -o FILE -- COMMAND".)");
    }
    return subject;
}

Result<ExitStatus> TraceReport::print(const ReportMaker& makeReport) const {
    return printReportOn(open(), makeReport, form);
}

Summary summaryOf(const Subject& subject) {
    return summarize(*subject.capture(), heapOf(*subject.capture(), subject.traced.get()).get());
}

} // namespace fragscope::cli
