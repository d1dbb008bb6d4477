#pragma once

#include "app/cli/output.h"
#include "engine/analysis/traces/moment.h"
#include "engine/source/choice.h"

namespace fragscope::cli {

/// The machine on which pids and process names are looked up.
struct Machine {
    std::optional<std::string> via;

    void declare(Parameters& parameters);
    Result<ProbePtr> connect() const;
};

void declareNaming(Parameters& parameters, SymbolSources& symbols, std::vector<std::string>& wrappers);

/// How a SOURCE is read.
struct Reading {
    std::optional<Detail> detail;
    /// These two are for a command to set. The first applies where the user gives no detail.
    Detail usualDetail = Detail::Counters;
    LeakCheck leaks = LeakCheck::No;
    std::string process;
    ImportOptions addressSpace;
    Machine machine;
    TraceNaming naming;

    void declare(Parameters& parameters);
    Result<Source> open(const std::string& source) const;
};

Parameter sourceParameter(std::string name = "SOURCE", Parameter::Arity arity = Required);

/// The capture that a report is about, and where it came from.
struct Subject {
    Source source;
    Chosen chosen;
    /// Null unless replayTrace() has found that the capture is part of a trace.
    TracedMomentPtr traced;

    const CapturePtr& capture() const { return chosen.titled.capture; }
};

Result<Subject> subjectOf(Source source);
/// Takes the last capture that is part of a trace, unless the source has none or "@N" picks another.
Result<Subject> lastTracedOf(Source source);
Result<Subject> replayTrace(Subject subject);
/// The finding about growth in the recording up to the subject's capture, or null.
Result<std::shared_ptr<const Finding>> growthUpTo(const Subject& subject);

std::vector<std::string> warningsOf(const Source& source, const Capture* capture);
std::vector<std::string> warningsOf(const Subject& subject);
/// Points to FILE@peak, since a program has usually freed most of its blocks by its last capture. Empty unless that
/// capture of a traced heap was chosen by default.
std::string noteOnThePeak(const Subject& subject);

using ReportMaker = std::function<Result<Report>(const Subject&)>;

/// The options of a command that reports on one SOURCE, and the steps that open it and print the report.
struct SourceReport {
    std::string source;
    Reading reading;
    Form form;

    void declare(Parameters& parameters);
    Result<Subject> open(Result<Subject> (*choose)(Source) = subjectOf) const;
    Result<ExitStatus> print(const ReportMaker& makeReport) const;
};

/// Like SourceReport, for a command that reports on a trace.
struct TraceReport {
    std::string file;
    Form form;
    /// Only its process and its naming are the user's to set.
    Reading reading;

    void declare(Parameters& parameters);
    void declareChoice(Parameters& parameters);
    /// Opens the last capture that is part of a trace, unless "@N" picks another.
    Result<Subject> open() const;
    Result<ExitStatus> print(const ReportMaker& makeReport) const;
};

/// Prints the report together with the subject's warnings.
Result<ExitStatus> printReportOn(const Result<Subject>& subject, const ReportMaker& makeReport, Form form);

/// It takes in the traced heap, if the trace has been replayed.
Summary summaryOf(const Subject& subject);

} // namespace fragscope::cli
