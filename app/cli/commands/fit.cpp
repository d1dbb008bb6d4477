#include "app/cli/input.h"
#include "engine/report/reports/fit_report.h"

namespace fragscope::cli {
namespace {

struct Options {
    SourceReport report;
    std::string size;
    std::string alignment;
    std::string within;
    bool reserve = false;

    void declare(Parameters& parameters) {
        report.declare(parameters);
        parameters.text(size, {"SIZE", Required, "The size of the request: 4096, 0x1000, 512M, 1.5GB"});
        parameters.text(alignment,
                        {"--align", Optional, "The request must start at a multiple of this power of two", "SIZE"});
        parameters.text(within, {"--within", Optional,
                                 "The request must lie in this range: 0x40000000-0x80000000, 1G-2G", "LO-HI"});
        parameters.flag(reserve, "--reserve", "The request only reserves addresses, and commits no memory");
    }
};

Result<ExitStatus> run(const Options& options) {
    const auto request = parseRequest(options.size, options.alignment, options.within, options.reserve);
    if (!request) {
        return fail(request.error());
    }
    bool fits = false;
    const auto makeReport = [&](const Subject& subject) {
        return fitRequest(*subject.capture(), *request).map([&](const Fit& fit) {
            fits = !fit.limit;
            return fitReport(subject.capture(), fit);
        });
    };
    return options.report.print(makeReport).map([&](ExitStatus printed) {
        return fits ? printed : ExitStatus::NegativeAnswer;
    });
}

} // namespace

Command fitCommand() {
    return makeCommand("fit", "Say whether a request would succeed, and if not, what stops it (exit status 1)", run);
}

} // namespace fragscope::cli
