#pragma once

#include "engine/base/enum_names.h"
#include "engine/base/result.h"

#include <algorithm>
#include <functional>
#include <vector>

namespace fragscope::cli {

/// Commands describe their arguments as data, so that only main.cpp has to compile the parser.
struct Parameter {
    /// Any is for a positional parameter, and Repeated for an option. AfterDashes takes all the words after "--".
    enum class Arity : std::uint8_t { Flag, Optional, Required, OneOrMore, Any, Repeated, AfterDashes };

    /// "SOURCE" for a positional parameter; "--json" or "-o,--output" for an option.
    std::string name;
    Arity arity = Arity::Required;
    std::string help;
    /// What stands for an option's value in the help.
    std::string placeholder;
    /// The values allowed, if they are few.
    std::vector<std::string> choices;
    /// Stores the given values in the command's options. It is not called for a parameter that was not given.
    std::function<Result<void>(const std::vector<std::string>&)> assign;
};

/// Binds each parameter to the variable that gets its value. The variables must outlive this object.
class Parameters {
public:
    void flag(bool& target, std::string name, std::string help);
    void text(std::string& target, Parameter parameter);
    void text(std::optional<std::string>& target, Parameter parameter);
    void words(std::vector<std::string>& target, Parameter parameter);

    /// `parse` returns a Result. Its error message is prefixed with the parameter's name.
    template <typename Target, typename Parser>
    void parsed(Target& target, const Parser& parse, Parameter parameter) {
        parameter.assign = [&target, parse = std::decay_t<Parser>(parse),
                            name = parameter.name](const std::vector<std::string>& given) -> Result<void> {
            const auto value = parse(given.back());
            if (!value) {
                return fail(value.error().cause, name + ": " + value.error().message, value.error().advice);
            }
            target = *value;
            return {};
        };
        all_.push_back(std::move(parameter));
    }

    /// The choices default to the enumeration's names. A parameter's own choices must be in the enumeration's order.
    template <typename Enum>
    void choice(std::optional<Enum>& target, Parameter parameter) {
        if (parameter.choices.empty()) {
            parameter.choices.assign(enumNames<Enum>.begin(), enumNames<Enum>.end());
        }
        const auto parse = [choices = parameter.choices](const std::string& word) {
            return Result<Enum>(static_cast<Enum>(std::ranges::find(choices, word) - choices.begin()));
        };
        parsed(target, parse, std::move(parameter));
    }

    const std::vector<Parameter>& all() const { return all_; }

private:
    std::vector<Parameter> all_;
};

} // namespace fragscope::cli
