#include "engine/scan/windows/process_facts.h"

#include "engine/import/windows/job.h"
#include "engine/os/windows/nt_records.h"

#include <bit>
#include <map>
#include <mutex>

namespace fragscope {
namespace {

constexpr auto lengthMismatch = static_cast<NTSTATUS>(0xc0000004);
constexpr ULONG longestCommandLine = 64 * kibibyte;

std::string textOf(const UNICODE_STRING& text) {
    return narrow({text.Buffer, text.Length / sizeof(wchar_t)});
}

std::uint32_t idOf(HANDLE id) {
    return static_cast<std::uint32_t>(toAddress(id));
}

// Names are cached, because a lookup can query a domain controller.
std::string accountName(PSID sid) {
    static std::mutex mutex;
    static std::map<std::string, std::string> names;
    const std::scoped_lock lock(mutex);
    const auto [entry, isNew] = names.try_emplace(std::string(static_cast<const char*>(sid), ::GetLengthSid(sid)));
    if (isNew) {
        std::array<wchar_t, 256> name{};
        std::array<wchar_t, 256> domain{};
        auto nameLength = static_cast<DWORD>(name.size());
        auto domainLength = static_cast<DWORD>(domain.size());
        SID_NAME_USE use = SidTypeUnknown;
        ::LookupAccountSidW(nullptr, sid, name.data(), &nameLength, domain.data(), &domainLength, &use);
        entry->second = narrow(name.data());
    }
    return entry->second;
}

std::string userOf(HANDLE process) {
    HANDLE opened = nullptr;
    ::OpenProcessToken(process, TOKEN_QUERY, &opened);
    const Handle token(opened);
    struct {
        TOKEN_USER user;
        std::array<std::byte, SECURITY_MAX_SID_SIZE> sid;
    } answer{};
    DWORD size = 0;
    return token && ::GetTokenInformation(opened, TokenUser, &answer, sizeof(answer), &size) != 0
               ? accountName(answer.user.User.Sid)
               : "";
}

// Since Windows 8.1 this needs no access to the target's memory.
std::string commandLineOf(HANDLE process) {
    const auto commandLineInformation = std::bit_cast<PROCESSINFOCLASS>(60);
    std::vector<UNICODE_STRING> answer(1 + longestCommandLine / sizeof(UNICODE_STRING));
    const auto size = static_cast<ULONG>(std::span(answer).size_bytes());
    return ::NtQueryInformationProcess(process, commandLineInformation, answer.data(), size, nullptr) >= 0
               ? textOf(answer.front())
               : "";
}

std::string programOf(HANDLE process) {
    std::wstring path(longestCommandLine / sizeof(wchar_t), L'\0');
    auto size = static_cast<DWORD>(path.size());
    return ::QueryFullProcessImageNameW(process, 0, path.data(), &size) != 0 ? narrow({path.data(), size}) : "";
}

/// What SetThreadDescription gave it. GetThreadDescription itself is missing before Windows 10.
std::string nameOfThread(HANDLE thread) {
    constexpr int threadNameInformation = 38;
    struct {
        UNICODE_STRING name;
        std::array<wchar_t, 1024> room;
    } answer{};
    const auto wanted = std::bit_cast<THREADINFOCLASS>(threadNameInformation); // MinGW's header lacks it.
    return ::NtQueryInformationThread(thread, wanted, &answer, sizeof(answer), nullptr) >= 0 && answer.name.Length > 0
               ? narrow({answer.name.Buffer, answer.name.Length / sizeof(wchar_t)})
               : "";
}

} // namespace

std::string hostName() {
    std::array<wchar_t, 256> name{};
    auto length = static_cast<DWORD>(name.size());
    ::GetComputerNameExW(ComputerNameDnsHostname, name.data(), &length);
    return narrow(name.data());
}

std::vector<SystemProcess> systemProcesses() {
    std::vector<std::byte> buffer(256 * kibibyte);
    NTSTATUS status = 0;
    while ((status = ::NtQuerySystemInformation(SystemProcessInformation, buffer.data(),
                                                static_cast<ULONG>(buffer.size()), nullptr)) == lengthMismatch) {
        buffer.resize(2 * buffer.size());
    }
    std::vector<SystemProcess> processes;
    for (std::size_t offset = 0, step = status >= 0 ? 1 : 0; step != 0; offset += step) {
        const auto* const entry = reinterpret_cast<const nt::ListedProcess*>(&buffer[offset]);
        step = entry->nextEntryOffset;
        // Pid 0 is the idle pseudo-process.
        if (idOf(entry->pid) == 0 || entry->threadCount == 0) {
            continue;
        }
        SystemProcess& process = processes.emplace_back(
            SystemProcess{idOf(entry->pid), static_cast<std::uint64_t>(entry->createTime), textOf(entry->imageName),
                          entry->memory.virtualSize, entry->memory.workingSet, std::nullopt, entry->memory.commitCharge,
                          idOf(entry->parentPid)});
        if (entry->privateWorkingSet > 0) {
            process.privateWorkingSet = entry->privateWorkingSet;
        }
        for (const auto& thread :
             std::span(reinterpret_cast<const SYSTEM_THREAD_INFORMATION*>(entry + 1), entry->threadCount)) {
            process.threadIds.push_back(idOf(thread.ClientId.UniqueThread));
        }
    }
    std::ranges::sort(processes, {}, &SystemProcess::pid);
    return processes;
}

Process describeProcess(const SystemProcess& process, HANDLE handle) {
    static const std::string host = hostName();
    Process described{.os = Os::Windows,
                      .host = host,
                      .pid = process.pid,
                      .startTime = process.startTime,
                      .name = process.name,
                      .parentPid = process.parentPid == 0 ? std::nullopt : std::optional(process.parentPid)};
    if (const auto machine = handle ? machineOf(handle) : std::nullopt) {
        described.bits = bitsOfMachine(*machine);
        described.user = userOf(handle);
        described.commandLine = commandLineOf(handle);
        described.program = programOf(handle);
    }
    return described;
}

std::optional<MemoryGroup> jobOf(HANDLE process) {
    if (BOOL isInJob = FALSE; ::IsProcessInJob(process, nullptr, &isInJob) == 0 || isInJob == 0) {
        return std::nullopt;
    }
    // The public enumeration ends below this class.
    const auto jobMemoryInformation = std::bit_cast<PROCESSINFOCLASS>(69);
    JobMemory answer;
    const bool isKnown =
        ::NtQueryInformationProcess(process, jobMemoryInformation, &answer, sizeof(answer), nullptr) >= 0;
    return isKnown ? groupOf(answer) : MemoryGroup{.kind = GroupKind::Job};
}

std::vector<WindowsThread> threadsOf(const SystemProcess& process) {
    std::vector<WindowsThread> threads;
    for (const std::uint32_t id : process.threadIds) {
        const Handle thread(::OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, id));
        nt::ThreadBasics answer{};
        if (thread &&
            ::NtQueryInformationThread(thread.get(), nt::threadBasics, &answer, sizeof(answer), nullptr) >= 0 &&
            idOf(answer.id.UniqueProcess) == process.pid) {
            threads.push_back({id, toAddress(answer.teb), nameOfThread(thread.get())});
        }
    }
    return threads;
}

} // namespace fragscope
