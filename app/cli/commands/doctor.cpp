#include "engine/doctor/doctor.h"

#include "app/cli/output.h"

#include <iostream>

namespace fragscope::cli {
namespace {

struct Options {
    std::optional<ChildRole> role;
    Form form;

    void declare(Parameters& parameters) {
        form.declare(parameters);
        parameters.choice(role,
                          {"--as-child", Optional, "Be the child of known shape. doctor gives this itself", "ROLE"});
    }
};

Result<ExitStatus> run(const Options& options) {
    if (options.role) {
        return actAsChild(*options.role, std::cin, std::cout).map([] { return ExitStatus::Done; });
    }
    const Diagnosis diagnosis = diagnose();
    return print(diagnosisReport(diagnosis), options.form).map([&](ExitStatus) {
        return diagnosis.isSound() ? ExitStatus::Done : ExitStatus::NegativeAnswer;
    });
}

} // namespace

Command doctorCommand() {
    return makeCommand("doctor", "Check fragscope's answers against this system's own, and name missing permissions",
                       run);
}

} // namespace fragscope::cli
