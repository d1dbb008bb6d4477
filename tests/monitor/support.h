#pragma once

#include "engine/base/durations.h"
#include "engine/base/text.h"
#include "engine/source/source.h"
#include "tests/support/captures.h"
#include "tests/support/cli.h"

#include <thread>

namespace fragscope::test {

/// Waits until the condition holds. The timeout is long enough for a busy machine.
inline bool eventually(const std::function<bool()>& condition) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > end) {
            return false;
        }
        std::this_thread::sleep_for(Duration(20));
    }
    return true;
}

/// None while the file is not there yet.
inline std::vector<Sample> samplesIn(const std::string& path) {
    Progress progress;
    std::vector<Sample> samples;
    if (const auto source = openSource(path, {}, progress)) {
        valueOf(source->samples()->readNew([&](Sample sample) { samples.push_back(std::move(sample)); }, progress));
    }
    return samples;
}

/// Until the file has a sample that was taken after this call.
inline bool awaitNextSample(const std::string& path) {
    const Timestamp now = timeNow();
    return eventually([&] {
        const std::vector<Sample> samples = samplesIn(path);
        return !samples.empty() && samples.back().time > now;
    });
}

/// For text with no quoted cell.
inline std::vector<Words> cellsOf(std::string_view csv) {
    std::vector<Words> rows;
    for (Words row{""}; const char c : csv) {
        if (c == '\n') {
            rows.push_back(std::exchange(row, {""}));
        } else if (c == ',') {
            row.emplace_back();
        } else if (c != '\r') {
            row.back() += c;
        }
    }
    return rows;
}

inline ChildProcess startCli(Words words) {
    words.insert(words.begin(), productPath("fragscope-cli"));
    return ChildProcess(words);
}

} // namespace fragscope::test
