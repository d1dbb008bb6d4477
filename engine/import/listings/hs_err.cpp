// Reads the hs_err_pid.log that a HotSpot JVM writes when it crashes.

#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/import/listings/failed_request.h"
#include "engine/import/reading/linux_text.h"
#include "engine/import/reading/windows_listing.h"

#include <utility>

namespace fragscope::formats {
namespace {

constexpr std::string_view mapHeading = "Dynamic libraries:";

struct ThreadStack {
    std::uint32_t threadId = 0;
    Range range;
};

/// "id=7, stack(LOW,HIGH)", or for the JVM's own threads in older versions "[stack: LOW,HIGH] [id=7]".
std::optional<ThreadStack> parseThread(const Line& line) {
    const Line bounds{.text = line.has("stack(") ? line.after("stack(") : line.after("[stack:")};
    const auto id = leadingId(line.after(line.has("[id=") ? "[id=" : " id="));
    const auto low = parseAddress(upTo(bounds.text, ","));
    const auto high = parseAddress(upTo(bounds.after(","), ")]"));
    return id && low && high && *low < *high ? std::optional(ThreadStack{*id, {*low, *high}}) : std::nullopt;
}

class HsErrReader {
public:
    explicit HsErrReader(Import& import) : import_(import) {}

    void run() {
        bool inMap = false;
        for (Lines lines = import_.lines(); const Line* const line = lines.next();) {
            if (line->has(mapHeading)) {
                // A second log is of another process, and its threads were already read before this heading.
                if (!linux_.rows().empty() || !windows_.empty()) {
                    throw Refusal("it holds more than one log", "Save each in a file of its own.");
                }
                inMap = true;
            } else if (line->has("Total number of mappings:")) {
                linux_.statedCount = leadingNumber(line->after("mappings:"));
                inMap = false;
            } else if (line->has("VM Arguments:") || line->has("S Y S T E M") || line->has("dbghelp:")) {
                inMap = false;
            } else if (inMap) {
                readMapLine(*line);
            } else {
                readProcess(*line);
                readLimits(*line);
                readMachine(*line);
            }
        }
        linux_.endsAbruptly = inMap;
        windows_.empty() ? finishLinux() : finishWindows();
    }

private:
    /// On Windows a row is "START - END PATH", and only modules are listed.
    void readMapLine(const Line& line) {
        const auto dash =
            line.find([&](std::size_t i) { return line.words[i] == "-" && line.word(i + 1).starts_with("0x"); });
        if (!dash) {
            readMapsLine(line, linux_);
            return;
        }
        const auto start = parseAddress(unprefixed(line.word(*dash - 1)));
        const auto end = parseAddress(line.word(*dash + 1));
        if (start && end && *start < *end) {
            windows_.addModule({*start, *end}, line.from(*dash + 2), line.number);
        } else {
            windows_.log.lose(line);
        }
    }

    void readProcess(const Line& line) {
        Process& process = info_.process;
        // The reason for the crash comes first. Later lines describe events that the JVM survived.
        pastReason_ = pastReason_ || line.has("S U M M A R Y") || line.has("T H R E A D");
        if (!pastReason_ && !info_.failedRequest) {
            info_.failedRequest = failedRequestIn(line);
            info_.failedToCommit = info_.failedRequest && line.has("committing reserved memory");
        }
        if (!process.pid && line.has(", tid=")) {
            process.pid = leadingId(line.after("pid="));
        }
        if (line.has("Java VM:") || line.has("vm_info:")) {
            process.bits = line.has("64-Bit") ? 64 : 32;
            if (line.has("linux-")) {
                linux_.processor = line.has("linux-x86") || line.has("linux-amd64") ? Processor::X86 : Processor::Other;
            }
        } else if (line.has("Command Line: ")) {
            process.commandLine = line.after("Command Line: ");
        } else if (const auto stack = line.has("stack") ? parseThread(line) : std::nullopt) {
            stacks_.try_emplace(stack->threadId, stack->range);
        }
    }

    void readLimits(const Line& line) {
        Limits& limits = info_.limits;
        if (line.has("rlimit") && line.has("STACK")) {
            const auto soft = [&](std::string_view name) { return parseLimit(upTo(line.after(name), "/, ")); };
            limits.stack = soft("STACK ");
            limits.addressSpace = soft(" AS ");
            limits.data = soft(" DATA ");
        }
        // Before JDK 15 the value of a setting has a line of its own.
        const std::string_view setting = line.words.back().ends_with(':') ? "" : std::exchange(setting_, "");
        if (line.words.back().ends_with(':')) {
            setting_ = line.text;
        } else if (line.has("vm/max_map_count") || contains(setting, "vm/max_map_count")) {
            limits.mappingCount = leadingId(unprefixed(line.words.back()));
        } else if (line.has("transparent_hugepage/enabled") || contains(setting, "transparent_hugepage/enabled")) {
            limits.hugePages = enumNamed<HugePageMode>(upTo(line.text.substr(line.text.rfind('[') + 1), "]"));
        }
    }

    void readMachine(const Line& line) {
        const auto sizeAfter = [&](std::string_view key) { return parseLimit(upTo(line.after(key), "( ")); };
        const auto meminfo = [&](std::string_view key, std::optional<Bytes>& value) {
            value = line.has(key) ? fromKibibytes(leadingNumber(line.after(key))) : value;
        };
        meminfo("MemTotal:", memory_);
        meminfo("SwapTotal:", swap_);
        meminfo("Committed_AS:", info_.usage.commit);
        if (line.has("Memory: ") && line.has(" page, ")) {
            linux_.setPageSize(sizeAfter("Memory: "));
            // MemTotal and SwapTotal take priority. In a container this line has the container's share, which is not
            // what the kernel checks.
            memory_ = memory_ ? memory_ : sizeAfter("physical ");
            swap_ = swap_ ? swap_ : sizeAfter("swap ");
        } else if (const auto limit =
                       line.has("TotalPageFile size ") ? sizeAfter("TotalPageFile size ") : std::nullopt) {
            const auto available = parseLimit(upTo(line.after("AvailPageFile size "), ")"));
            info_.limits.commit = limit;
            info_.usage.commit = available && available <= limit ? std::optional(*limit - *available) : std::nullopt;
        }
    }

    void finishLinux() {
        if (memory_ && swap_) {
            info_.limits.commitPerRequest = std::min(*memory_ + *swap_, unlimited);
        }
        info_.limits.pageSize = linux_.info.limits.pageSize;
        linux_.info = std::move(info_);
        for (const auto& [id, range] : stacks_) {
            // The C library keeps a thread's control block in the top page of its stack.
            linux_.threads.push_back({.threadId = id, .controlBlock = range.end - 2 * kibibyte});
        }
        linux_.finish(import_);
    }

    void finishWindows() {
        windows_.info = std::move(info_);
        windows_.info.warn(
            WarningCode::UnknownFreeSpace,
            "On Windows the JVM logs only its modules and stacks, so the rest of the address space and the free-space "
            "figures are unknown. To see them, run it with -XX:+CreateCoredumpOnCrash and open the .mdmp file.");
        for (const auto& [id, range] : stacks_) {
            // The log does not say how much of a stack is committed.
            windows_.add(
                {.range = range, .allocationBase = range.start, .state = State::Reserved, .kind = Kind::Private});
            windows_.stackPointers.push_back({id, range.start});
        }
        windows_.explainsGaps = true;
        windows_.finish(import_);
    }

    Import& import_;
    CaptureInfo info_;
    LinuxListing linux_;
    WindowsListing windows_;
    std::map<std::uint32_t, Range> stacks_;
    std::optional<Bytes> memory_;
    std::optional<Bytes> swap_;
    /// The previous line, if it named a setting and gave no value.
    std::string_view setting_;
    bool pastReason_ = false;
};

} // namespace

bool isHsErrSign(const Line& line) {
    return line.text.ends_with(mapHeading);
}

void readHsErr(Import& import) {
    HsErrReader(import).run();
}

} // namespace fragscope::formats
