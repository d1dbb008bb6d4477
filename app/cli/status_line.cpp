#include "app/cli/status_line.h"

#include "engine/base/text.h"
#include "engine/os/program.h"

#include <iostream>
#include <utility>

namespace fragscope::cli {
namespace {

constexpr std::chrono::seconds logInterval(60);
/// A line that wraps cannot be rewritten, and no terminal is narrower than this.
constexpr std::size_t widest = 79;

} // namespace

StatusLine::StatusLine() : onTerminal_(errorsGoToTerminal()) {}

void StatusLine::show(std::string_view text) {
    if (onTerminal_) {
        std::string line = validUtf8(printable(text).substr(0, widest));
        line.resize(std::max(line.size(), shownWidth_), ' ');
        shownWidth_ = line.size();
        std::cerr << '\r' + line << std::flush;
    } else if (const auto now = std::chrono::steady_clock::now(); now >= nextLogLine_) {
        nextLogLine_ = now + logInterval;
        say(text);
    }
}

void StatusLine::say(std::string_view text) {
    clear();
    std::cerr << printable(text) + '\n' << std::flush;
}

void StatusLine::clear() {
    if (shownWidth_ > 0) {
        std::cerr << '\r' + std::string(std::exchange(shownWidth_, 0), ' ') + '\r' << std::flush;
    }
}

} // namespace fragscope::cli
