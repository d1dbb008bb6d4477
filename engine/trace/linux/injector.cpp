#include "engine/trace/injector.h"

#include "engine/os/linux/environment.h"
#include "engine/os/program.h"
#include "engine/scan/linux/process_facts.h"
#include "engine/trace/linux/join.h"
#include "engine/trace/linux/program_file.h"
#include "engine/trace/linux/shared_ring.h"

namespace fragscope {
namespace {

namespace fs = std::filesystem;

OrErrno<ProcDir> folderOf(Pid pid) {
    return ProcDir::root().and_then([pid](const ProcDir& proc) { return proc.folder(std::to_string(pid)); });
}

/// The pointers are into `launch` and our own environment.
std::vector<char*> environmentFor(const Launch& launch) {
    std::vector<char*> entries = environmentForChildren();
    for (const std::string& added : launch.environment) {
        const std::string_view prefix = std::string_view(added).substr(0, added.find('=') + 1);
        std::erase_if(entries, [&](const char* entry) { return entry && std::string_view(entry).starts_with(prefix); });
        entries.insert(entries.end() - 1, const_cast<char*>(added.c_str()));
    }
    return entries;
}

class LinuxProcess : public HookedProcess {
public:
    /// `pid` is 0 for a program that is yet to be launched.
    LinuxProcess(std::unique_ptr<SharedRing> shared, const SharedRing::Shape& shape, Pid pid)
        : shared_(std::move(shared)), folder_(folderOf(pid)) {
        setPid(pid);
        adopt(shared_->layOut(shape, installedHookFolder(), pid), shape.wordCount, shape.options);
    }

    Result<void> launch(const Launch& launch) {
        const std::string hookFolder = installedHookFolder();
        std::vector<char*> environment = environmentFor(launch);
        std::vector<char*> room(hook::roomForHookEntries(environment.data(), hookFolder.c_str()));
        char* const* chosen = environment.data();
        if (const hook::Obstacle obstacle = inspect(launch).obstacle; obstacle != hook::Obstacle::None) {
            setObstacle(describe(obstacle, launch.command.front()));
        } else {
            chosen = hook::withHookEntries(room.data(), environment.data(), hookFolder.c_str(), shared_->id());
        }
        return run(launch.command, {.streams = launch.streams,
                                    .folder = launch.folder,
                                    .environment = chosen,
                                    .outputFile = launch.outputFile})
            .map([this] { folder_ = folderOf(pid()); });
    }

    Result<void> join(const Capture& running, const SharedRing* lobby) {
        if (!folder_) {
            return failToJoin(running, Cause::TargetGone, "it has exited");
        }
        return checkJoinable(running, *folder_).and_then([&](const Joinable& target) {
            for (const SharedRing* const each : std::array<const SharedRing*, 2>{shared_.get(), lobby}) {
                if (each != nullptr) {
                    each->giveTo(target.user);
                }
            }
            return loadHook(running, *folder_, target, shared_->id()).and_then([&] {
                return awaitAcceptance(running, ring(), target.hook, [this] { return isRunning(); });
            });
        });
    }

    Peaks peaks() const override {
        const std::string status = folder_ ? folder_->read("status").value_or("") : "";
        return {kibibytesAfter(status, "VmPeak:"), kibibytesAfter(status, "VmHWM:")};
    }

private:
    void sleep(Duration longest) override { shared_->sleep(longest); }
    bool isRunning() override { return folder_.and_then(taskWithMemory).has_value(); }

    std::unique_ptr<SharedRing> shared_;
    OrErrno<ProcDir> folder_;
};

class LinuxInjector : public Injector {
public:
    LinuxInjector(std::uint32_t options, std::unique_ptr<SharedRing> lobby)
        : shape_{HookedProcess::wordCountFor(options), options, lobby ? lobby->id() : -1}, lobby_(std::move(lobby)) {
        if (lobby_) {
            constexpr Pid nobody = UINT32_MAX;
            lobby_->layOut(shape_, installedHookFolder(), nobody);
        }
    }

    Result<HookedProcessPtr> start(const Launch& launch) override {
        return make(shape_, 0, [&](LinuxProcess& process) { return process.launch(launch); });
    }

    Result<HookedProcessPtr> join(const Capture& running) override {
        const std::uint32_t options = shape_.options | hook::option::late;
        return make({HookedProcess::wordCountFor(options), options, shape_.lobbyId}, running.process().pid.value_or(0),
                    [&](LinuxProcess& process) { return process.join(running, lobby_.get()); });
    }

    HookedProcessPtr awaitChild(Duration longest) override {
        lobby_->ring().readerIsIdle = 1;
        HookedProcessPtr child = nextArrival();
        if (!child) {
            lobby_->sleep(longest);
            child = nextArrival();
        }
        lobby_->ring().readerIsIdle = 0;
        return child;
    }

private:
    static Result<HookedProcessPtr> make(const SharedRing::Shape& shape, Pid pid,
                                         const std::function<Result<void>(LinuxProcess&)>& hookIt) {
        return SharedRing::make(hook::Ring::sizeFor(shape.wordCount))
            .and_then([&](std::unique_ptr<SharedRing>&& shared) {
                auto process = std::make_unique<LinuxProcess>(std::move(shared), shape, pid);
                return hookIt(*process).map([&]() -> HookedProcessPtr { return std::move(process); });
            });
    }

    HookedProcessPtr nextArrival() {
        for (std::atomic<hook::Word>& slot : lobby_->ring().arrivals) {
            const auto arrival = std::bit_cast<hook::Arrival>(slot.exchange(0));
            auto shared = arrival.isPresent != 0
                              ? SharedRing::ofChild(arrival.ringId, hook::Ring::sizeFor(shape_.wordCount))
                              : nullptr;
            if (shared) {
                SharedRing::Shape shape = shape_;
                shape.options |= arrival.isFork != 0 ? hook::option::late : 0;
                const Pid pid = shared->maker();
                return std::make_unique<LinuxProcess>(std::move(shared), shape, pid);
            }
        }
        return nullptr;
    }

    SharedRing::Shape shape_;
    /// Null unless children are followed.
    std::unique_ptr<SharedRing> lobby_;
};

} // namespace

fs::path installedHookFolder() {
    return (ownProgram().parent_path() / FRAGSCOPE_HOOK_FOLDER).lexically_normal();
}

Result<std::unique_ptr<Injector>> Injector::create(std::uint32_t options) {
    return ((options & hook::option::children) != 0 ? SharedRing::make(sizeof(hook::Ring)) : nullptr)
        .map([options](std::unique_ptr<SharedRing>&& lobby) -> std::unique_ptr<Injector> {
            return std::make_unique<LinuxInjector>(options, std::move(lobby));
        });
}

} // namespace fragscope
