#include "engine/trace/hook/windows/imports.h"

#include "engine/trace/hook/channel.h"
#include "engine/trace/hook/events.h"
#include "engine/trace/hook/stacks.h"

#include <psapi.h>
#include <winternl.h>

#include <algorithm>

namespace fragscope::hook {
namespace {

/// An import is recognised by the address that the loader bound it to, whichever DLL or API set it was imported from.
struct Original {
    const void* address;
    void* replacement;
};

constinit std::array<Original, 32> originals{};
/// Modules that are not patched: the hook, and ntdll, kernel32 and kernelbase, which call each other for one request.
constinit std::array<HMODULE, 4> leftAlone{};

template <typename Part>
Part* partOf(HMODULE module, DWORD offset) {
    return reinterpret_cast<Part*>(reinterpret_cast<char*>(module) + offset);
}

const IMAGE_NT_HEADERS& headersOf(HMODULE module) {
    return *partOf<IMAGE_NT_HEADERS>(module, partOf<IMAGE_DOS_HEADER>(module, 0)->e_lfanew);
}

void patchSlot(void*& slot) {
    const auto* const original = std::ranges::find(originals, slot, &Original::address);
    MEMORY_BASIC_INFORMATION page{};
    if (original == originals.end() || ::VirtualQuery(static_cast<void*>(&slot), &page, sizeof(page)) == 0) {
        return;
    }
    // Some linkers put the table among code, which other threads may be running.
    const bool isCode = (page.Protect & (PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY)) != 0;
    DWORD old = 0;
    if (::VirtualProtect(static_cast<void*>(&slot), sizeof(slot), isCode ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE,
                         &old) != 0) {
        slot = original->replacement;
        ::VirtualProtect(static_cast<void*>(&slot), sizeof(slot), old, &old);
    }
}

void announce(HMODULE module, std::wstring_view path) {
    std::array<char, longestPath> text{};
    int length = 0;
    const auto append = [&](std::wstring_view part) {
        length += ::WideCharToMultiByte(CP_UTF8, 0, std::to_address(part.begin()), static_cast<int>(part.size()),
                                        &text[length], static_cast<int>(text.size() - 1) - length, nullptr, nullptr);
    };
    // A 32-bit program's System32 is redirected, so the tracer needs the real folder, SysWOW64.
    std::array<wchar_t, MAX_PATH> folder{};
    const UINT size = sizeof(void*) == 4 ? ::GetSystemDirectoryW(folder.data(), MAX_PATH) : 0;
    if (size > 0 && path.size() > size && ::_wcsnicmp(std::to_address(path.begin()), folder.data(), size) == 0 &&
        ::GetSystemWow64DirectoryW(folder.data(), MAX_PATH) > 0) {
        append(folder.data());
        path.remove_prefix(size);
    }
    append(path);
    const Word start = toWord(module);
    send({.type = RecordType::Module, .flag = module == ::GetModuleHandleW(nullptr)},
         std::array{start, start + headersOf(module).OptionalHeader.SizeOfImage, start}, text.data());
}

void patch(HMODULE module, std::wstring_view path) {
    announce(module, path);
    const IMAGE_OPTIONAL_HEADER& header = headersOf(module).OptionalHeader;
    const DWORD table = header.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    // A .NET assembly may have headers of the other bitness.
    if (header.Magic != IMAGE_NT_OPTIONAL_HDR_MAGIC || table == 0 || std::ranges::count(leftAlone, module) > 0) {
        return;
    }
    for (const auto* library = partOf<IMAGE_IMPORT_DESCRIPTOR>(module, table); library->FirstThunk != 0; ++library) {
        for (auto* slot = partOf<void*>(module, library->FirstThunk); *slot; ++slot) {
            patchSlot(*slot);
        }
    }
}

/// LDR_DLL_NOTIFICATION_DATA, which MinGW does not declare.
struct LoaderNotice {
    ULONG flags;
    const UNICODE_STRING* path;
    const UNICODE_STRING* name;
    HMODULE module;
};

// The loader calls this after it has bound the module's imports, and before the module's DllMain.
void CALLBACK onLoaderNotice(ULONG reason, const LoaderNotice* notice, void* /*context*/) {
    constexpr ULONG loaded = 1;
    const KeptError kept;
    if (reason == loaded) {
        patch(notice->module, {notice->path->Buffer, notice->path->Length / sizeof(wchar_t)});
    } else {
        forgetWhatWasSent();
    }
}

void* exportOf(HMODULE module, const char* name) {
    return reinterpret_cast<void*>(::GetProcAddress(module, name));
}

} // namespace

void patchModules(HMODULE hook) {
    const HMODULE ntdll = ::GetModuleHandleW(L"ntdll");
    const std::array exporters{::GetModuleHandleW(L"kernel32"), ::GetModuleHandleW(L"kernelbase")};
    leftAlone = {hook, ntdll, exporters[0], exporters[1]};
    auto* next = originals.begin();
    for (const auto& [name, function] : replacements()) {
        for (const HMODULE exporter : exporters) {
            *next++ = {exportOf(exporter, name), function};
        }
    }

    using Register = LONG(NTAPI*)(ULONG, decltype(&onLoaderNotice), void*, void**);
    void* cookie = nullptr;
    reinterpret_cast<Register>(exportOf(ntdll, "LdrRegisterDllNotification"))(0, onLoaderNotice, nullptr, &cookie);

    static constinit std::array<HMODULE, 2048> modules{};
    DWORD size = 0;
    ::K32EnumProcessModules(::GetCurrentProcess(), modules.data(), sizeof(modules), &size);
    for (const HMODULE module :
         std::span(modules).first(std::min<std::size_t>(size / sizeof(HMODULE), modules.size()))) {
        std::array<wchar_t, longestPath> path{};
        patch(module, {path.data(), ::GetModuleFileNameW(module, path.data(), static_cast<DWORD>(path.size()))});
    }
}

} // namespace fragscope::hook
