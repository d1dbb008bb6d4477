#include "app/demo/shapes.h"

#include <CLI/CLI.hpp>

#include <chrono>
#include <iomanip>
#include <iostream>
#include <optional>
#include <thread>

namespace fragscope::demo {
namespace {

constexpr int errorStatus = 2;
constexpr std::size_t largestCount = 1'000'000;

struct Options {
    std::string shape;
    std::optional<std::size_t> count;
    std::optional<std::uint64_t> everyMilliseconds;
    bool exitAtEnd = false;
};

std::string shapeList() {
    std::ostringstream text;
    text << "Shapes:\n";
    for (const Shape& shape : shapes()) {
        text << "  " << std::left << std::setw(25) << shape.name << shape.summary;
        text << (shape.defaultCount == 0 ? "" : " (default " + std::to_string(shape.defaultCount) + ")") << '\n';
    }
    text << "\nEach line of input takes a step, and the end of input ends the program.\n";
    return text.str();
}

/// Waits until the next step is due. Returns false when the program should end.
bool waitForTurn(const Options& options) {
    if (options.everyMilliseconds) {
        std::this_thread::sleep_for(std::chrono::milliseconds(*options.everyMilliseconds));
        return true;
    }
    std::string line;
    return static_cast<bool>(std::getline(std::cin, line));
}

void perform(const Options& options) {
    const Shape& shape = *std::ranges::find(shapes(), options.shape, &Shape::name);
    const std::vector<Step> steps = shape.steps(options.count.value_or(shape.defaultCount));
    const auto say = [&steps](std::size_t step, const std::string& text) {
        std::cout << step << '/' << steps.size() << ' ' << text << '\n' << std::flush;
    };
    say(0, options.everyMilliseconds ? "Ready." : "Ready. Press Enter for each step.");
    for (std::size_t i = 0; i < steps.size(); ++i) {
        if (!waitForTurn(options)) {
            return;
        }
        say(i + 1, steps[i]());
    }
    while (!options.exitAtEnd && options.everyMilliseconds) {
        std::this_thread::sleep_for(std::chrono::hours(1));
    }
    while (!options.exitAtEnd && waitForTurn(options)) {
    }
}

int run(int argc, char** argv) {
    std::vector<std::string> names;
    std::ranges::transform(shapes(), std::back_inserter(names), &Shape::name);
    const std::map<std::string, std::uint64_t> milliseconds{{"ms", 1}, {"s", 1000}, {"m", 60'000}, {"h", 3'600'000}};

    Options options;
    CLI::App parser("Takes on known address-space shapes, one step at a time.", "fragscope-demo");
    parser.footer(shapeList());
    parser.add_option("SHAPE", options.shape, "One of the shapes below")
        ->required()
        ->check(CLI::IsMember(names).description(""));
    parser.add_option("COUNT,--count", options.count, "The shape's number")
        ->check(CLI::Range(std::size_t{1}, largestCount).description(""));
    parser
        .add_option("--every", options.everyMilliseconds,
                    "Step by the clock (500ms, 2s), then hold the shape until killed")
        ->type_name("TIME")
        ->transform(CLI::AsNumberWithUnit(milliseconds, CLI::AsNumberWithUnit::UNIT_REQUIRED).description(""));
    parser.add_flag("--exit", options.exitAtEnd, "End after the last step");
    try {
        parser.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return parser.exit(error) == 0 ? 0 : errorStatus;
    }
    perform(options);
    return 0;
}

} // namespace
} // namespace fragscope::demo

int main(int argc, char** argv) {
    try {
        return fragscope::demo::run(argc, argv);
    } catch (const std::exception& exception) {
        std::cerr << "fragscope-demo: " << exception.what() << '\n';
        return fragscope::demo::errorStatus;
    }
}
