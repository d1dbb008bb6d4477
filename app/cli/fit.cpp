#include "app/cli/command.h"
#include "engine/report/reports/fit_report.h"

namespace fragscope::cli {
namespace {

Result<ExitStatus> run(const Arguments& arguments) {
    const auto request = parseRequest(arguments.value("SIZE"), arguments.value("--align"), arguments.value("--within"),
                                      arguments.has("--reserve"));
    if (!request) {
        return fail(request.error());
    }
    bool fits = false;
    const auto makeReport = [&](const OpenedSource& source) {
        const CapturePtr& capture = source.chosen().capture;
        return fitRequest(*capture, *request).map([&](const Fit& fit) {
            fits = !fit.limit;
            return fitReport(capture, fit);
        });
    };
    return reportOnSource(arguments, makeReport).map([&](ExitStatus printed) {
        return fits ? printed : ExitStatus::NegativeAnswer;
    });
}

} // namespace

Command fitCommand() {
    using enum Parameter::Arity;
    return {"fit", "Say whether a request would succeed, and if not, what stops it (exit status 1)",
            withOutputOptions(withSourceOptions(
                {sourceParameter(),
                 {"SIZE", Required, "The size of the request: 4096, 0x1000, 512M, 1.5GB"},
                 {"--align", Optional, "It must start at a multiple of this power of two", "SIZE"},
                 {"--within", Optional, "It must lie in this range: 0x40000000-0x80000000, 1G-2G", "LO-HI"},
                 {"--reserve", Flag, "It asks for addresses only, not for writable memory"}})),
            run};
}

} // namespace fragscope::cli
