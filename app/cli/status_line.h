#pragma once

#include <chrono>
#include <string>

namespace fragscope::cli {

/// Progress on standard error. On a terminal it is one line that is rewritten; in a log, a line every so often.
class StatusLine {
public:
    StatusLine();
    StatusLine(const StatusLine&) = delete;
    StatusLine& operator=(const StatusLine&) = delete;
    ~StatusLine() { clear(); }

    void show(std::string_view text);
    /// Prints a line that later progress does not overwrite.
    void say(std::string_view text);
    void clear();

private:
    bool onTerminal_;
    std::size_t shownWidth_ = 0;
    std::chrono::steady_clock::time_point nextLogLine_;
};

} // namespace fragscope::cli
