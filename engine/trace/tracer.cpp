#include "engine/trace/tracer.h"

#include "engine/analysis/usage/process_tree.h"
#include "engine/base/units.h"
#include "engine/scan/scan.h"
#include "engine/trace/process_tracer.h"

#include <fmt/format.h>

#include <future>
#include <list>

namespace fragscope {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Duration pollInterval(10);
/// The signal that stops fragscope may be on its way to a launched program too.
constexpr Duration graceAfterStop(300);
/// How long a child whose parent has ended may take to load the hook.
constexpr Duration graceForChildren(500);

struct Hooked {
    HookedProcessPtr process;
    /// From before it was joined, or null.
    CapturePtr before;
};

Result<Hooked> joinProcess(Injector& injector, Pid pid, std::optional<std::uint64_t> startTime) {
    Progress progress;
    return scanProcess({.pid = pid, .detail = Detail::Layout, .startTime = startTime}, progress)
        .and_then([&](const CapturePtr& before) {
            return injector.join(*before).map(
                [&](HookedProcessPtr&& process) { return Hooked{std::move(process), before}; });
        });
}

/// Traces a process and its children, each on a thread of its own.
class FamilyTracer {
public:
    FamilyTracer(const TracePlan& plan, Injector& injector, OutputFile output, std::unique_ptr<Symbols> symbols)
        : plan_(plan), injector_(injector),
          file_(std::move(output), plan.contents, (plan.options.heap ? 32 : 4) * kibibyte, plan.onFirstWrite),
          namer_(std::move(symbols)) {}
    FamilyTracer(const FamilyTracer&) = delete;
    FamilyTracer& operator=(const FamilyTracer&) = delete;
    ~FamilyTracer() { leave_.cancel(); }

    /// `relatives` are the processes that descended from `first` before it was joined.
    TraceOutcome run(Hooked first, std::span<const ListedProcess> relatives, const Progress& stop) {
        auto end = plan_.duration ? Clock::now() + *plan_.duration : Clock::time_point::max();
        firstPid_ = first.process->pid();
        follow(std::move(first));
        childCount_ += relatives.size();
        for (std::size_t i = 0; i < relatives.size() && plan_.options.children && !stop.cancelled(); ++i) {
            followRelative(relatives[i].process);
        }
        while (Clock::now() < end && (!running_.empty() || mayStillGetAChild())) {
            if (!plan_.options.children) {
                running_.front().result.wait_for(pollInterval);
            } else if (HookedProcessPtr child = injector_.awaitChild(pollInterval)) {
                follow({std::move(child)});
            }
            collect(Duration(0));
            end = stop.cancelled() ? std::min(end, Clock::now() + (plan_.pid ? Duration(0) : graceAfterStop)) : end;
        }
        leave_.cancel();
        while (!running_.empty()) {
            collect(pollInterval);
        }
        return finish();
    }

private:
    struct Running {
        std::size_t member = 0;
        HookedProcessPtr process;
        std::future<TraceInfo> result;
    };

    void follow(Hooked hooked) {
        Running& added = running_.emplace_back(Running{processCount_++, std::move(hooked.process)});
        added.result = std::async(std::launch::async, traceProcess, std::cref(context_), std::ref(*added.process),
                                  added.member, std::move(hooked.before));
    }

    void followRelative(const Process& process) {
        if (auto joined = joinProcess(injector_, process.pid.value_or(0), process.startTime)) {
            follow(std::move(*joined));
        } else if (joined.error().cause != Cause::TargetGone && joined.error().cause != Cause::NotFound) {
            note(joined.error().text());
        }
    }

    bool mayStillGetAChild() const {
        return plan_.options.children && childCount_ >= processCount_ && Clock::now() < lastEnd_ + graceForChildren;
    }

    void collect(Duration wait) {
        running_.remove_if([&](Running& each) {
            if (each.result.wait_for(wait) != std::future_status::ready) {
                return false;
            }
            TraceInfo info = each.result.get();
            eventCount_ += info.eventCount;
            lost_ += info.lost;
            childCount_ += each.process->childCount();
            first_ = each.member == 0 ? std::move(info) : std::move(first_);
            lastEnd_ = Clock::now();
            return true;
        });
    }

    TraceOutcome finish() {
        if (childCount_ >= processCount_) {
            const std::uint64_t missed = childCount_ + 1 - processCount_;
            const std::string text = fmt::format(
                "{} {} not traced. {}", formatCount(static_cast<std::int64_t>(missed)),
                missed == 1 ? "child process was" : "child processes were",
                plan_.options.children
                    ? "The hook cannot follow system(), popen(), a change of user, or a program that cannot be hooked."
                    : "Add --children to trace a program's children too.");
            note(text);
            file_.addNote(text);
        }
        file_.finish();
        first_.eventCount = eventCount_;
        first_.lost = lost_;
        return {std::move(first_), firstPid_, processCount_, file_.captureCount(), file_.loss(), file_.keptNote()};
    }

    void note(const std::string& text) {
        const std::scoped_lock lock(noteMutex_);
        if (plan_.onNote) {
            plan_.onNote(text);
        }
    }

    const TracePlan& plan_;
    Injector& injector_;
    TraceFile file_;
    FrameNamer namer_;
    Progress leave_;
    std::mutex noteMutex_;
    TraceContext context_{plan_, file_, namer_, leave_, [this](const std::string& text) { note(text); }};
    Pid firstPid_ = 0;
    TraceInfo first_;
    std::size_t processCount_ = 0;
    std::uint64_t childCount_ = 0;
    std::uint64_t eventCount_ = 0;
    std::uint64_t lost_ = 0;
    Clock::time_point lastEnd_;
    /// Declared last, so that the threads end first.
    std::list<Running> running_;
};

std::vector<ListedProcess> descendantsOf(Pid pid) {
    std::vector<ListedProcess> family = familyIn(listProcesses().value_or(std::vector<ListedProcess>()), pid);
    std::erase_if(family, [pid](const ListedProcess& each) { return each.process.pid == pid; });
    return family;
}

Result<TraceOutcome> traceInto(OutputFile output, const TracePlan& plan, std::unique_ptr<Symbols> symbols,
                               const Progress& stop) {
    namespace option = hook::option;
    const TraceOptions& wanted = plan.options;
    const std::uint32_t options = option::mappings | (wanted.heap ? option::heap : 0) |
                                  (wanted.allStacks ? option::allStacks : 0) | (wanted.lowFrag ? option::lowFrag : 0) |
                                  (wanted.children ? option::children : 0);
    return Injector::create(options).and_then([&](const std::unique_ptr<Injector>& injector) {
        // Listed first, so that no child is both listed and seen starting.
        const std::vector<ListedProcess> relatives = plan.pid ? descendantsOf(*plan.pid) : std::vector<ListedProcess>();
        const auto asHooked = [](HookedProcessPtr&& process) { return Hooked{std::move(process)}; };
        return (plan.pid ? joinProcess(*injector, *plan.pid, plan.startTime)
                         : injector->start(plan.launch).map(asHooked))
            .map([&](Hooked&& first) {
                return FamilyTracer(plan, *injector, std::move(output), std::move(symbols))
                    .run(std::move(first), relatives, stop);
            });
    });
}

} // namespace

Result<TraceOutcome> trace(const TracePlan& plan, const Progress& stop) {
    OutputRequest request = plan.output;
    request.writing = Writing::Lasting;
    return Symbols::create(plan.symbols).and_then([&](std::unique_ptr<Symbols>&& symbols) {
        return OutputFile::claim(std::move(request)).and_then([&](OutputFile&& output) {
            return traceInto(std::move(output), plan, std::move(symbols), stop);
        });
    });
}

} // namespace fragscope
