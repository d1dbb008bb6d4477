#include "engine/trace/injector.h"

#include "engine/os/windows/nt_records.h"
#include "engine/trace/hook/windows/names.h"
#include "engine/trace/windows/hook_loader.h"

#include <fmt/format.h>

#include <condition_variable>
#include <mutex>

namespace fragscope {
namespace {

/// The children that have been hooked, and that no tracer has taken yet.
struct Nursery {
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<HookedProcessPtr> children;
};

bool isProcessRunning(Pid pid) {
    const Handle process(::OpenProcess(SYNCHRONIZE, FALSE, pid));
    return process && ::WaitForSingleObject(process.get(), 0) == WAIT_TIMEOUT;
}

std::optional<DWORD> sessionOf(Pid pid) {
    DWORD session = 0;
    return ::ProcessIdToSessionId(pid, &session) != 0 ? std::optional(session) : std::nullopt;
}

class WindowsProcess : public HookedProcess {
public:
    WindowsProcess(std::uint32_t options, Nursery& nursery) : options_(options), nursery_(nursery) {}
    WindowsProcess(const WindowsProcess&) = delete;
    WindowsProcess& operator=(const WindowsProcess&) = delete;
    ~WindowsProcess() override {
        if (isOurs_) {
            ring().tracerPid = 0;
        }
        ::UnmapViewOfFile(shared_);
    }

    Result<void> launch(const Launch& launch) {
        Result<void> shared;
        const auto beforeStart = [&](Pid pid, std::uint32_t threadId) {
            shared = share(pid).map([&] { hookNew(launch.command.front(), threadId); });
        };
        return run(launch.command, {.streams = launch.streams,
                                    .folder = launch.folder,
                                    .beforeStart = beforeStart,
                                    .addedEnvironment = launch.environment,
                                    .outputFile = launch.outputFile})
            .and_then([&] { return shared; });
    }

    Result<void> join(const Capture& running) {
        const Pid pid = running.process().pid.value_or(0);
        if (pid == ::GetCurrentProcessId() || sessionOf(pid) != sessionOf(::GetCurrentProcessId())) {
            return failToJoin(running, Cause::Denied,
                              "it is this fragscope, or runs in another session, as a service does");
        }
        const auto withHook = [&](const std::filesystem::path& hook) {
            return loadHook(target_.get(), 0, hook).map([&] { return hook; });
        };
        const auto hook = share(pid)
                              .and_then([&] {
                                  return hookFor(target_.get()).map_error([](Error&& error) {
                                      return Error{error.cause, "it " + error.message};
                                  });
                              })
                              .and_then(withHook);
        if (!hook) {
            return failToJoin(running, hook.error().cause, hook.error().message,
                              hook.error().cause == Cause::Denied ? "Run fragscope as administrator." : "");
        }
        return awaitAcceptance(running, ring(), *hook, [this] { return isRunning(); });
    }

    Peaks peaks() const override {
        nt::MemoryCounters counters{};
        return ::NtQueryInformationProcess(target_.get(), nt::processMemoryCounters, &counters, sizeof(counters),
                                           nullptr) >= 0
                   ? Peaks{counters.peakVirtualSize, counters.peakWorkingSet}
                   : Peaks();
    }

private:
    Result<void> share(Pid pid) {
        setPid(pid);
        target_.reset(::OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_OPERATION | PROCESS_VM_WRITE | SYNCHRONIZE,
                                    FALSE, pid));
        if (!target_) {
            return failWith(::GetLastError());
        }
        section_.reset(::CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0,
                                            static_cast<DWORD>(hook::Ring::sizeFor(wordCountFor(options_))),
                                            hook::objectName(L"ring", pid).data()));
        wake_.reset(::CreateEventW(nullptr, FALSE, FALSE, hook::objectName(L"wake", pid).data()));
        shared_ = ::MapViewOfFile(section_.get(), FILE_MAP_WRITE, 0, 0, 0);
        return shared_ && wake_ ? layOut() : failWith(::GetLastError());
    }

    // A process that was traced before still has its ring, which may be smaller. Its threads may still read the ring's
    // size, so that is never cleared.
    Result<void> layOut() {
        MEMORY_BASIC_INFORMATION view{};
        ::VirtualQuery(shared_, &view, sizeof(view));
        const hook::Word wanted = wordCountFor(options_);
        const hook::Word wordCount = view.RegionSize >= hook::Ring::sizeFor(wanted) ? wanted : wordCountFor(0);
        auto& last = *static_cast<hook::Ring*>(shared_);
        if (view.RegionSize < hook::Ring::sizeFor(wordCount) ||
            (last.tracerPid != 0 && isProcessRunning(last.tracerPid))) {
            return fail(Cause::BadInput, "another fragscope is tracing it");
        }
        const std::uint32_t pulse = last.pulse.exchange(0) + 1;
        std::memset(last.words(), 0, hook::Ring::sizeFor(wordCount) - sizeof(hook::Ring));
        adopt(layOutRing(shared_, wordCount, options_, ::GetCurrentProcessId()), wordCount, options_);
        ring().pulse = pulse;
        isOurs_ = true;
        return {};
    }

    void hookNew(const std::string& name, std::uint32_t threadId) {
        if (const auto hook = hookFor(target_.get()); !hook) {
            setObstacle(fmt::format("{} {}.", name, hook.error().message));
        } else if (const auto loaded = loadHook(target_.get(), threadId, *hook); !loaded) {
            setObstacle(fmt::format("{} cannot be hooked: {}.", name, loaded.error().message));
        }
    }

    bool isChildOf(Pid parent) const {
        nt::ProcessBasics facts{};
        return ::NtQueryInformationProcess(target_.get(), nt::processBasics, &facts, sizeof(facts), nullptr) >= 0 &&
               facts.parentPid == parent;
    }

    // The pid is the target's word, so it is checked before anything is put into that process.
    void takeChild(const Record& record) override {
        auto child = std::make_unique<WindowsProcess>(options_ & ~hook::option::late, nursery_);
        if ((options_ & hook::option::children) == 0 || record.word(1) == 0 ||
            !child->share(static_cast<Pid>(record.word(0))) || !child->isChildOf(pid())) {
            return;
        }
        child->hookNew(fmt::format("The child {}", child->pid()), static_cast<std::uint32_t>(record.word(1)));
        const std::scoped_lock lock(nursery_.mutex);
        nursery_.children.push_back(std::move(child));
        nursery_.changed.notify_one();
    }

    void sleep(Duration longest) override { ::WaitForSingleObject(wake_.get(), static_cast<DWORD>(longest.count())); }
    bool isRunning() override { return ::WaitForSingleObject(target_.get(), 0) == WAIT_TIMEOUT; }

    std::uint32_t options_;
    Nursery& nursery_;
    Handle target_;
    Handle section_;
    Handle wake_;
    void* shared_ = nullptr;
    bool isOurs_ = false;
};

class WindowsInjector : public Injector {
public:
    explicit WindowsInjector(std::uint32_t options) : options_(options) {}

    Result<HookedProcessPtr> start(const Launch& launch) override {
        auto process = std::make_unique<WindowsProcess>(options_, nursery_);
        return process->launch(launch).map([&]() -> HookedProcessPtr { return std::move(process); });
    }

    Result<HookedProcessPtr> join(const Capture& running) override {
        auto process = std::make_unique<WindowsProcess>(options_ | hook::option::late, nursery_);
        return process->join(running).map([&]() -> HookedProcessPtr { return std::move(process); });
    }

    HookedProcessPtr awaitChild(Duration longest) override {
        std::unique_lock lock(nursery_.mutex);
        if (!nursery_.changed.wait_for(lock, longest, [this] { return !nursery_.children.empty(); })) {
            return nullptr;
        }
        HookedProcessPtr child = std::move(nursery_.children.front());
        nursery_.children.pop_front();
        return child;
    }

private:
    std::uint32_t options_;
    Nursery nursery_;
};

} // namespace

Result<std::unique_ptr<Injector>> Injector::create(std::uint32_t options) {
    return std::make_unique<WindowsInjector>(options);
}

} // namespace fragscope
