#include "engine/trace/hooked_process.h"

#include "engine/base/text.h"
#include "engine/os/linux/environment.h"
#include "engine/os/linux/proc_dir.h"
#include "engine/trace/hook/linux/launch.h"
#include "engine/trace/linux/program_file.h"

#include <fmt/format.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace fragscope {
namespace {

namespace fs = std::filesystem;

std::string valueOf(const char* variable) {
    const char* const value = std::getenv(variable);
    return value ? value : "";
}

// The ring is System V shared memory, because the target finds that by an id and need not inherit a descriptor.
class LinuxHookedProcess : public HookedProcess {
public:
    LinuxHookedProcess() = default;
    LinuxHookedProcess(const LinuxHookedProcess&) = delete;
    LinuxHookedProcess& operator=(const LinuxHookedProcess&) = delete;
    ~LinuxHookedProcess() override { ::shmdt(shared_); }

    Result<void> launch(const Launch& launch) {
        const int id = ::shmget(IPC_PRIVATE, sharedSizeFor(launch), IPC_CREAT | S_IRUSR | S_IWUSR);
        shared_ = id < 0 ? MAP_FAILED : ::shmat(id, nullptr, 0);
        if (shared_ == MAP_FAILED) {
            return fail(Cause::System, fmt::format("Cannot make the memory to share with the program: {}.",
                                                   std::generic_category().message(errno)));
        }
        // The segment is then freed with its last user, however that exits. Linux still lets the target attach it.
        ::shmctl(id, IPC_RMID, nullptr);
        prepareRing(shared_, launch, static_cast<Pid>(::getpid()));
        launch.hookFolder.native().copy(ring().folder.data(), ring().folder.size() - 1);

        std::string preload = "LD_PRELOAD=" + launch.allocator + ':' + valueOf("LD_PRELOAD");
        std::vector<char*> environment = environmentForChildren();
        if (!launch.allocator.empty()) {
            std::erase_if(environment, [](const char* entry) {
                return entry && std::string_view(entry).starts_with("LD_PRELOAD=");
            });
            environment.insert(environment.end() - 1, preload.data());
        }
        const auto entries = std::make_unique<hook::HookEntries>();
        if (const hook::Obstacle obstacle = inspect(launch).obstacle; obstacle != hook::Obstacle::None) {
            setObstacle(describe(obstacle, launch.command.front()));
        } else if (entries->fill(environment.data(), launch.hookFolder.c_str(), id)) {
            const auto added = entries->all();
            environment.insert(environment.end() - 1, added.begin(), added.end());
        }
        return run(launch, {launch.streams, launch.folder, environment.data()});
    }

    Peaks peaks() const override {
        const std::string status =
            ProcDir::root()
                .and_then([this](const ProcDir& proc) { return proc.read(fmt::format("{}/status", pid())); })
                .value_or("");
        return {kibibytesAfter(status, "VmPeak:"), kibibytesAfter(status, "VmHWM:")};
    }

private:
    void sleep(Duration longest) override {
        const timespec timeout{0, std::chrono::nanoseconds(longest).count()};
        ::syscall(SYS_futex, &ring().readerIsIdle, FUTEX_WAIT, 1, &timeout);
    }

    void* shared_ = nullptr;
};

} // namespace

fs::path installedHookFolder() {
    std::error_code unknown;
    return (fs::read_symlink("/proc/self/exe", unknown).parent_path() / FRAGSCOPE_HOOK_FOLDER).lexically_normal();
}

Result<std::unique_ptr<HookedProcess>> HookedProcess::start(const Launch& launch) {
    auto process = std::make_unique<LinuxHookedProcess>();
    return process->launch(launch).map([&]() -> std::unique_ptr<HookedProcess> { return std::move(process); });
}

} // namespace fragscope
