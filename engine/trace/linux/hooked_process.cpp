#include "engine/trace/hooked_process.h"

#include "engine/model/text.h"
#include "engine/scan/linux/proc_dir.h"
#include "engine/trace/hook/linux/launch.h"
#include "engine/trace/linux/elf_file.h"

#include <fmt/core.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <ranges>

namespace fragscope {
namespace {

namespace fs = std::filesystem;

hook::ProgramFile inspect(const Launch& launch) {
    hook::Path path{};
    const fs::path program = launch.command.front();
    return hook::findProgram((program.has_parent_path() ? launch.folder / program : program).c_str(), path)
               ? hook::inspectProgram(path.data(), launch.hookFolder.c_str())
               : hook::ProgramFile();
}

std::string valueOf(const char* variable) {
    const char* const value = std::getenv(variable);
    return value ? value : "";
}

// System V memory, because the target finds it by a number and so is given no descriptor.
class LinuxHookedProcess : public HookedProcess {
public:
    LinuxHookedProcess() = default;
    LinuxHookedProcess(const LinuxHookedProcess&) = delete;
    LinuxHookedProcess& operator=(const LinuxHookedProcess&) = delete;
    ~LinuxHookedProcess() override { ::shmdt(shared_); }

    Result<void> launch(const Launch& launch) {
        const int id = ::shmget(IPC_PRIVATE, sharedSizeFor(launch), IPC_CREAT | S_IRUSR | S_IWUSR);
        if (id < 0 || (shared_ = ::shmat(id, nullptr, 0)) == MAP_FAILED) {
            return fail(Cause::System, fmt::format("Cannot make the memory to share with the program: {}.",
                                                   std::generic_category().message(errno)));
        }
        // It goes with its last user, however that ends. Linux lets the target attach it all the same.
        ::shmctl(id, IPC_RMID, nullptr);
        prepareRing(shared_, launch, static_cast<Pid>(::getpid()));
        launch.hookFolder.native().copy(ring().folder.data(), ring().folder.size() - 1);

        std::string preload = "LD_PRELOAD=" + launch.allocator + ':' + valueOf("LD_PRELOAD");
        std::vector<char*> environment;
        for (char** entry = environ; *entry; ++entry) {
            if (launch.allocator.empty() || !std::string_view(*entry).starts_with("LD_PRELOAD=")) {
                environment.push_back(*entry);
            }
        }
        if (!launch.allocator.empty()) {
            environment.push_back(preload.data());
        }
        environment.push_back(nullptr);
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

std::vector<fs::path> libraryFolders() {
    std::vector<fs::path> folders;
    const std::string searched = valueOf("LD_LIBRARY_PATH");
    for (const auto folder : std::views::split(searched, ':')) {
        folders.emplace_back(folder.begin(), folder.end());
    }
    for (const char* const name : {"/usr/local/lib", "/usr/local/lib64", "/usr/lib", "/usr/lib64", "/usr/lib32"}) {
        folders.emplace_back(name);
    }
    std::error_code unreadable;
    for (const fs::path& folder : fs::directory_iterator("/usr/lib", unreadable)) {
        if (folder.filename().native().find("-linux-gnu") != std::string::npos) {
            folders.push_back(folder);
        }
    }
    return folders;
}

} // namespace

fs::path installedHookFolder() {
    std::error_code unknown;
    return (fs::read_symlink("/proc/self/exe", unknown).parent_path() / FRAGSCOPE_HOOK_FOLDER).lexically_normal();
}

Result<std::unique_ptr<HookedProcess>> HookedProcess::start(const Launch& launch) {
    auto process = std::make_unique<LinuxHookedProcess>();
    return process->launch(launch).map([&]() -> std::unique_ptr<HookedProcess> { return std::move(process); });
}

std::vector<std::pair<std::string, std::string>> allocatorsFor(const Launch& launch) {
    const int bits = inspect(launch).bits;
    const std::vector<fs::path> folders = libraryFolders();
    const auto firstOf = [&](std::initializer_list<const char*> names) {
        for (const fs::path& folder : folders) {
            for (const char* const name : names) {
                if (const int found = ElfFile(folder / name).bits(); found != 0 && (found == bits || bits == 0)) {
                    return (folder / name).native();
                }
            }
        }
        return std::string();
    };
    return {{"jemalloc", firstOf({"libjemalloc.so.2"})},
            {"mimalloc", firstOf({"libmimalloc.so.3", "libmimalloc.so.2", "libmimalloc.so.1"})},
            {"tcmalloc", firstOf({"libtcmalloc_minimal.so.4", "libtcmalloc.so.4"})}};
}

} // namespace fragscope
