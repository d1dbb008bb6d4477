#include "app/cli/output.h"

#include "engine/base/text.h"
#include "engine/os/files.h"
#include "engine/report/writers/writers.h"

#include <iostream>

namespace fragscope::cli {

void Form::declare(Parameters& parameters) {
    parameters.flag(json, "--json", "Print JSON");
    parameters.flag(csv, "--csv", "Print the table as CSV");
}

Result<ExitStatus> print(const Report& report, Form form) {
    if (form.json && form.csv) {
        return fail(Cause::BadInput, "--json and --csv exclude each other.");
    }
    if (form.json) {
        writeJson(std::cout, report);
    } else {
        printWarnings(report.warnings);
        form.csv ? writeCsv(std::cout, report.tables.front()) : writeText(std::cout, report);
    }
    if (!std::cout.flush()) {
        return fail(Cause::System, "Cannot write to standard output.");
    }
    return ExitStatus::Done;
}

void printWarnings(std::span<const std::string> warnings) {
    for (const std::string& warning : warnings) {
        say("warning: " + warning);
    }
}

void say(std::string_view sentence) {
    if (!sentence.empty()) {
        std::cerr << "fragscope-cli: " << printable(sentence) << '\n';
    }
}

void Destination::declare(Parameters& parameters, Parameter::Arity arity, std::string help) {
    parameters.text(path, {"-o,--output", arity, std::move(help), "FILE"});
    parameters.flag(force, "--force", "Replace a file even if it is read-only or of another kind");
}

OutputRequest Destination::request(std::string_view command, Writing writing, FileKind kind) const {
    return {pathFromUtf8(path.value_or("")),
            "fragscope-cli " + std::string(command),
            kind,
            writing,
            force ? Overwrite::EvenReadOnly : Overwrite::OwnKind,
            "Choose another name, or add --force to replace it."};
}

Result<void> Destination::requireApartFrom(std::span<const std::string> launch) const {
    for (const std::string& word : launch) {
        if (path && isSameFile(word, *path)) {
            return fail(Cause::BadInput, word + " is part of the command, and -o would replace it.",
                        "Give -o another name.");
        }
    }
    return {};
}

void declareContents(Parameters& parameters, Contents& target, std::string help) {
    parameters.parsed(target, [](const std::string&) { return Result<Contents>(Contents::Included); },
                      {"--contents", Flag, std::move(help)});
}

} // namespace fragscope::cli
