#include "app/cli/parameters.h"

namespace fragscope::cli {
namespace {

Result<std::string> asItIs(const std::string& word) {
    return word;
}

} // namespace

void Parameters::flag(bool& target, std::string name, std::string help) {
    parsed(target, [](const std::string&) { return Result<bool>(true); },
           {std::move(name), Parameter::Arity::Flag, std::move(help)});
}

void Parameters::text(std::string& target, Parameter parameter) {
    parsed(target, asItIs, std::move(parameter));
}

void Parameters::text(std::optional<std::string>& target, Parameter parameter) {
    parsed(target, asItIs, std::move(parameter));
}

void Parameters::words(std::vector<std::string>& target, Parameter parameter) {
    parameter.assign = [&target](const std::vector<std::string>& given) {
        target = given;
        return Result<void>();
    };
    all_.push_back(std::move(parameter));
}

} // namespace fragscope::cli
