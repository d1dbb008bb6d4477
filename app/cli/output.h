#pragma once

#include "app/cli/command.h"
#include "engine/model/contents.h"
#include "engine/report/table/table.h"
#include "engine/store/output/output_file.h"

namespace fragscope::cli {

/// How a report is printed.
struct Form {
    bool json = false;
    bool csv = false;

    void declare(Parameters& parameters);
};

Result<ExitStatus> print(const Report& report, Form form);
void printWarnings(std::span<const std::string> warnings);
/// Prints a sentence on standard error, unless it is empty.
void say(std::string_view sentence);

/// The file that -o names.
struct Destination {
    std::optional<std::string> path;
    bool force = false;

    void declare(Parameters& parameters, Parameter::Arity arity, std::string help);
    /// `command` is the name of the subcommand that writes the file.
    OutputRequest request(std::string_view command, Writing writing, FileKind kind = FileKind::Captures) const;
    /// Fails if the command line `launch` names the output file, since -o would replace it.
    Result<void> requireApartFrom(std::span<const std::string> launch) const;
};

void declareContents(Parameters& parameters, Contents& target,
                     std::string help = "Also save the programs' arguments, which can hold secrets");

} // namespace fragscope::cli
