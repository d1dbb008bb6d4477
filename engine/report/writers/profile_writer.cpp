#include "engine/report/writers/profile_writer.h"

#include "engine/analysis/traces/stack_sums.h"
#include "engine/base/text.h"
#include "engine/report/writers/gzip.h"

#include <fmt/ranges.h>

namespace fragscope {
namespace {

/// A message in the wire format of Protocol Buffers.
class Message {
public:
    Message& number(int field, std::uint64_t value) { return varint(field << 3).varint(value); }
    Message& text(int field, std::string_view bytes) {
        varint(field << 3 | 2).varint(bytes.size()).bytes_ += bytes;
        return *this;
    }
    Message& message(int field, const Message& inner) { return text(field, inner.bytes_); }
    const std::string& bytes() const { return bytes_; }

private:
    Message& varint(std::uint64_t value) {
        for (; value >= 0x80; value >>= 7) {
            bytes_ += static_cast<char>(value | 0x80);
        }
        bytes_ += static_cast<char>(value);
        return *this;
    }

    std::string bytes_;
};

/// The fields' numbers are those of profile.proto. Its ids start at 1.
class Pprof {
public:
    explicit Pprof(const TracedMoment& moment) : trace_(*moment.trace) {
        idOf("");
        addSampleType(moment.heap ? "inuse_objects" : "mappings", "count");
        addSampleType(moment.heap ? "inuse_space" : "mapped_space", "bytes");
        // pprof takes the first mapping for the program.
        mappingOf(trace_.info.program);
        for (const StackSum& sum : sumsByStack(moment)) {
            Message sample;
            for (const SiteId site : trace_.stacks.sitesOf(sum.stack)) {
                sample.number(1, locationOf(site));
            }
            profile_.message(2, sample.number(2, sum.count).number(2, sum.size));
        }
        profile_.number(9, static_cast<std::uint64_t>(moment.capture->info().time.value_or(0)) * 1'000'000);
    }

    const std::string& bytes() const { return profile_.bytes(); }

private:
    /// Gives the key the next id, and calls `add` with it, unless it has one.
    template <typename Key, typename Adder>
    static std::uint64_t once(std::map<Key, std::uint64_t>& ids, const Key& key, const Adder& add) {
        const auto [entry, isNew] = ids.try_emplace(key, ids.size() + 1);
        if (isNew) {
            add(entry->second);
        }
        return entry->second;
    }

    std::uint64_t idOf(const std::string& text) {
        return once(strings_, text, [&](std::uint64_t) { profile_.text(6, validUtf8(text)); }) - 1;
    }

    void addSampleType(const char* type, const char* unit) {
        profile_.message(1, Message().number(1, idOf(type)).number(2, idOf(unit)));
    }

    // The flags say that the names are complete, so that pprof does not look for the module's file.
    std::uint64_t mappingOf(const std::string& module) {
        return once(mappings_, module, [&](std::uint64_t id) {
            const auto build = trace_.info.buildIds.find(module);
            Message mapping;
            mapping.number(1, id).number(5, idOf(module));
            mapping.number(6, idOf(build == trace_.info.buildIds.end() ? "" : build->second));
            profile_.message(3, mapping.number(7, 1).number(8, 1).number(9, 1).number(10, 1));
        });
    }

    std::uint64_t functionOf(const Frame& frame) {
        return once(functions_, {shortNameOf(frame), frame.file}, [&](std::uint64_t id) {
            profile_.message(5,
                             Message().number(1, id).number(2, idOf(shortNameOf(frame))).number(4, idOf(frame.file)));
        });
    }

    std::uint64_t locationOf(SiteId site) {
        return once(locations_, site, [&](std::uint64_t id) {
            const std::vector<Frame>& frames = trace_.stacks.sites[site];
            Message location;
            location.number(1, id).number(2, mappingOf(frames.back().module)).number(3, frames.back().offset);
            for (const Frame& frame : frames) {
                location.message(4, Message().number(1, functionOf(frame)).number(2, frame.line));
            }
            profile_.message(4, location);
        });
    }

    const Trace& trace_;
    Message profile_;
    std::map<std::string, std::uint64_t> strings_;
    std::map<std::string, std::uint64_t> mappings_;
    std::map<std::pair<std::string, std::string>, std::uint64_t> functions_;
    std::map<SiteId, std::uint64_t> locations_;
};

} // namespace

void writeFoldedStacks(std::ostream& out, const TracedMoment& moment) {
    std::map<std::string, Bytes> sizes;
    for (const StackSum& sum : sumsByStack(moment)) {
        std::vector<std::string> path = pathOf(*moment.trace, sum.stack);
        std::ranges::transform(path, path.begin(),
                               [](const std::string& name) { return replaced(printable(name), ";", ","); });
        sizes[fmt::format("{}", fmt::join(path, ";"))] += sum.size;
    }
    for (const auto& [path, size] : sizes) {
        out << path << ' ' << size << '\n';
    }
}

void writePprof(std::ostream& out, const TracedMoment& moment) {
    out << gzipped(Pprof(moment).bytes());
}

} // namespace fragscope
