#include "engine/source/choice.h"

#include "engine/analysis/names/names.h"
#include "engine/base/units.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>
#include <utility>

namespace fragscope {
namespace {

std::set<std::string> processesIn(std::span<const CaptureEntry> entries) {
    std::set<std::string> names;
    const Process* previous = nullptr;
    for (const CaptureEntry& entry : entries) {
        const Process& process = entry.process;
        if (const Process* const last = std::exchange(previous, &process); last != nullptr && *last == process) {
            continue;
        }
        names.insert(process.pid ? fmt::format("{} (pid {})", process.name, *process.pid) : process.name);
    }
    return names;
}

Result<void> keepOnly(const std::string& process, Source& source) {
    const std::set<std::string> all = processesIn(source.entries);
    const auto pid = parseNumber<Pid>(process);
    std::erase_if(source.entries, [&](const CaptureEntry& entry) {
        return !(pid && entry.process.pid == pid) && !isNamed(entry.process, process);
    });
    if (source.entries.empty()) {
        return fail(Cause::NotFound,
                    fmt::format(R"({} has no process "{}". It holds {}.)", source.name, process, fmt::join(all, ", ")));
    }
    if (const auto matches = processesIn(source.entries); matches.size() > 1 && !pid) {
        return fail(
            Cause::BadInput,
            fmt::format(R"({} has several processes named "{}": {}.)", source.name, process, fmt::join(matches, ", ")),
            "Give the pid of one.");
    }
    return {};
}

std::optional<std::string> doubtAboutTheLast(const Source& source) {
    // Compares identities rather than names, because exec gives a process another name.
    const auto isOfTheFirst = [&](const CaptureEntry& entry) {
        return entry.process.isSameAs(source.entries.front().process);
    };
    if (const std::size_t count = processesIn(source.entries).size();
        count > 1 && !std::ranges::all_of(source.entries, isOfTheFirst)) {
        return fmt::format("{} holds {} processes, and this is its last capture. Pick another with --process or @N.",
                           source.name, count);
    }
    // Users expect a recording to hold several captures, but not a listing.
    if (source.kind == Source::Kind::Import && source.entries.size() > 1) {
        return fmt::format("{} holds {} snapshots, and this is the last. Pick another with @N.", source.name,
                           source.entries.size());
    }
    return std::nullopt;
}

std::optional<std::size_t> tracedPeakOf(const Source& source, bool despiteFailures) {
    const auto read = [](const CaptureReader& reader) { return reader.peaks().value_or(std::vector<TracedPeak>()); };
    for (const TracedPeak& peak : source.file ? source.file->withReader(read) : std::vector<TracedPeak>()) {
        const auto entry = std::ranges::lower_bound(source.entries, peak.captureNumber, {}, &CaptureEntry::number);
        if (entry != source.entries.end() && entry->number == peak.captureNumber) {
            return despiteFailures || !peak.hasFailures ? std::optional<std::size_t>(entry - source.entries.begin())
                                                        : std::nullopt;
        }
    }
    return std::nullopt;
}

} // namespace

Result<Source> narrowed(Source source, const std::string& process, std::optional<std::size_t> number) {
    if (source.entries.empty()) {
        return source;
    }
    if (const auto kept = process.empty() ? Result<void>() : keepOnly(process, source); !kept) {
        return fail(kept.error());
    }
    if (number && (*number < 1 || *number > source.entries.size())) {
        return fail(Cause::NotFound, fmt::format("{} has no capture {}: it holds {}, counted from 1.", source.name,
                                                 *number, formatCount(source.entries.size(), "capture")));
    }
    source.picked = number ? std::optional(*number - 1) : std::nullopt;
    return source;
}

std::optional<std::size_t> peakOf(const Source& source) {
    if (const auto traced = tracedPeakOf(source, true); traced || source.entries.empty()) {
        return traced;
    }
    const auto sizeOf = [](const CaptureEntry& entry) {
        return std::pair(entry.readings[Gauge::Resident], entry.readings[Gauge::Committed]);
    };
    return std::ranges::max_element(source.entries, {}, sizeOf) - source.entries.begin();
}

std::size_t openingEntryOf(const Source& source) {
    const bool mayOpenAtPeak = !source.picked && source.file && source.file->isFinished();
    return (mayOpenAtPeak ? tracedPeakOf(source, false) : source.picked).value_or(source.entries.size() - 1);
}

Result<void> requireMaps(const Source& source) {
    if (source.hasMaps()) {
        return {};
    }
    return fail(Cause::BadInput, fmt::format("{} holds the sizes of processes over time, and no map.", source.name),
                R"(Open it in the window, or use "fragscope-cli export".)");
}

Result<TitledCapture> loadCapture(const Source& source, const CaptureEntry& entry, Progress& progress) {
    return (source.file ? source.file->load(entry, progress) : withNames(source.captures[entry.number - 1]))
        .map([&](const CapturePtr& capture) { return TitledCapture{capture, entry.title}; });
}

Result<Chosen> loadChosen(const Source& source, Progress& progress) {
    if (source.isLive()) {
        return Chosen{{source.captures.front()}};
    }
    return requireMaps(source).and_then([&] {
        const CaptureEntry& entry = source.entries[source.picked.value_or(source.entries.size() - 1)];
        return loadCapture(source, entry, progress).map([&](TitledCapture&& titled) {
            return Chosen{std::move(titled), entry, source.picked ? std::nullopt : doubtAboutTheLast(source)};
        });
    });
}

std::vector<CaptureEntry> lastOfEachProcess(const Source& source) {
    std::vector<const CaptureEntry*> last;
    std::multimap<std::optional<Pid>, std::size_t> byPid;
    for (const CaptureEntry& entry : source.entries) {
        const auto [first, end] = byPid.equal_range(entry.process.pid);
        const auto known = std::find_if(
            first, end, [&](const auto& one) { return isOneProcess(last[one.second]->process, entry.process); });
        if (known == end) {
            byPid.emplace(entry.process.pid, last.size());
            last.push_back(&entry);
        } else {
            last[known->second] = &entry;
        }
    }
    std::vector<CaptureEntry> entries;
    std::ranges::transform(last, std::back_inserter(entries), [](const CaptureEntry* entry) { return *entry; });
    return entries;
}

Result<std::vector<TitledCapture>> loadCaptures(const Source& source, Progress& progress) {
    if (source.picked || source.entries.empty()) {
        return loadChosen(source, progress).map([](const Chosen& chosen) { return std::vector{chosen.titled}; });
    }
    std::vector<TitledCapture> captures;
    for (const CaptureEntry& entry : source.entries) {
        auto capture = loadCapture(source, entry, progress);
        if (!capture) {
            return fail(capture.error());
        }
        captures.push_back(std::move(*capture));
    }
    return captures;
}

} // namespace fragscope
