#pragma once

#include "tests/trace/traced_run.h"

#include <thread>

namespace fragscope::test {

/// "fragscope-cli trace --pid", from when it has taken its first capture.
class JoinedRun {
public:
    JoinedRun(Pid pid, const Words& options) : tracer_(commandFor(pid, options)) {
        for (int left = 6000; left > 0 && cli({"events", file_}).status != 0; --left) {
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
    }

    const std::string& file() const { return file_; }
    ChildProcess& tracer() { return tracer_; }

private:
    Words commandFor(Pid pid, const Words& options) const {
        Words words{productPath("fragscope-cli"), "trace", "--pid", std::to_string(pid), "-o", file_};
        words.insert(words.end(), options.begin(), options.end());
        return words;
    }

    Scratch scratch_;
    std::string file_ = scratch_.path("joined.fragscope");
    ChildProcess tracer_;
};

/// Joins a process, and leaves it after `time`.
inline Outcome traceFor(Pid pid, const std::string& time, const std::string& file, const Words& options = {"--heap"}) {
    Words words{"trace", "--pid", std::to_string(pid), "--for", time, "-o", file};
    words.insert(words.end(), options.begin(), options.end());
    return cli(words);
}

/// The first call site whose text starts so, or an empty object.
inline Json siteStarting(const Json& report, const std::string& start) {
    for (const Json& site : report.at("call_sites")) {
        if (site.at("site").get<std::string>().starts_with(start)) {
            return site;
        }
    }
    return Json::object();
}

/// The folder that "./dev test tracing" fills with other tools and C libraries, or empty.
inline std::string tracingTools() {
    const char* const folder = std::getenv("FRAGSCOPE_TRACING_TOOLS");
    return folder ? folder : "";
}

} // namespace fragscope::test
