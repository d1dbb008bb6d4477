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
    void* address;
    void* replacement;
};

constinit std::array<Original, 64> originals{};
constinit std::atomic<bool> isPatched = false;
/// Modules that are not patched: the hook, and ntdll, kernel32 and kernelbase, which call each other for one request.
constinit std::array<HMODULE, 4> leftAlone{};

template <typename Part>
Part* partOf(HMODULE module, DWORD offset) {
    return reinterpret_cast<Part*>(reinterpret_cast<char*>(module) + offset);
}

const IMAGE_NT_HEADERS& headersOf(HMODULE module) {
    return *partOf<IMAGE_NT_HEADERS>(module, partOf<IMAGE_DOS_HEADER>(module, 0)->e_lfanew);
}

using Side = void* Original::*;

void exchange(void*& slot, Side from, Side to) {
    const auto original = std::ranges::find(originals, slot, from);
    MEMORY_BASIC_INFORMATION page{};
    if (!slot || original == originals.end() || ::VirtualQuery(static_cast<void*>(&slot), &page, sizeof(page)) == 0) {
        return;
    }
    // Some linkers put the table among code, which other threads may be running.
    const bool isCode = (page.Protect & (PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY)) != 0;
    DWORD old = 0;
    if (::VirtualProtect(static_cast<void*>(&slot), sizeof(slot), isCode ? PAGE_EXECUTE_READWRITE : PAGE_READWRITE,
                         &old) != 0) {
        slot = original->*to;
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

void exchangeImports(HMODULE module, Side from, Side to) {
    const IMAGE_OPTIONAL_HEADER& header = headersOf(module).OptionalHeader;
    // A .NET assembly may have headers of the other bitness.
    if (header.Magic != IMAGE_NT_OPTIONAL_HDR_MAGIC || std::ranges::count(leftAlone, module) > 0) {
        return;
    }
    const auto exchangeTable = [&](DWORD table) {
        for (auto* slot = partOf<void*>(module, table); *slot; ++slot) {
            exchange(*slot, from, to);
        }
    };
    const DWORD bound = header.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    for (const auto* dll = partOf<IMAGE_IMPORT_DESCRIPTOR>(module, bound); bound != 0 && dll->FirstThunk != 0; ++dll) {
        exchangeTable(dll->FirstThunk);
    }
    const DWORD delayed = header.DataDirectory[IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT].VirtualAddress;
    for (const auto* dll = partOf<IMAGE_DELAYLOAD_DESCRIPTOR>(module, delayed);
         delayed != 0 && dll->ImportAddressTableRVA != 0 && dll->Attributes.RvaBased != 0; ++dll) {
        exchangeTable(dll->ImportAddressTableRVA);
    }
}

void patch(HMODULE module, std::wstring_view path) {
    announce(module, path);
    exchangeImports(module, &Original::address, &Original::replacement);
}

std::span<const HMODULE> loadedModules() {
    static constinit std::array<HMODULE, 2048> modules{};
    DWORD size = 0;
    ::K32EnumProcessModules(::GetCurrentProcess(), modules.data(), sizeof(modules), &size);
    return std::span(modules).first(std::min<std::size_t>(size / sizeof(HMODULE), modules.size()));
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
    if (reason != loaded) {
        forgetWhatWasSent();
    } else if (isPatched) {
        patch(notice->module, {notice->path->Buffer, notice->path->Length / sizeof(wchar_t)});
    }
}

void* exportOf(HMODULE module, const char* name) {
    return reinterpret_cast<void*>(::GetProcAddress(module, name));
}

void findOriginals(HMODULE hook) {
    const HMODULE ntdll = ::GetModuleHandleW(L"ntdll");
    const std::array exporters{::GetModuleHandleW(L"kernel32"), ::GetModuleHandleW(L"kernelbase")};
    leftAlone = {hook, ntdll, exporters[0], exporters[1]};
    auto next = originals.begin();
    for (const auto& [name, function] : replacements()) {
        for (const HMODULE exporter : exporters) {
            if (void* const address = exportOf(exporter, name)) {
                *next++ = {address, function};
            }
        }
    }
    using Register = LONG(NTAPI*)(ULONG, decltype(&onLoaderNotice), void*, void**);
    void* cookie = nullptr;
    reinterpret_cast<Register>(exportOf(ntdll, "LdrRegisterDllNotification"))(0, onLoaderNotice, nullptr, &cookie);
}

} // namespace

void patchModules(HMODULE hook) {
    if (leftAlone.front() == nullptr) {
        findOriginals(hook);
    }
    isPatched = true;
    for (const HMODULE module : loadedModules()) {
        exchangeImports(module, &Original::address, &Original::replacement);
    }
}

void announceModules() {
    for (const HMODULE module : loadedModules()) {
        std::array<wchar_t, longestPath> path{};
        announce(module, {path.data(), ::GetModuleFileNameW(module, path.data(), static_cast<DWORD>(path.size()))});
    }
}

void unpatchModules() {
    for (const HMODULE module : isPatched.exchange(false) ? loadedModules() : std::span<const HMODULE>()) {
        exchangeImports(module, &Original::replacement, &Original::address);
    }
}

void* replacementFor(void* function) {
    const auto original = std::ranges::find(originals, function, &Original::address);
    return function && isPatched && original != originals.end() ? original->replacement : function;
}

void patchSlot(void*& slot) {
    if (isPatched) {
        exchange(slot, &Original::address, &Original::replacement);
    }
}

void* systemFunction(const char* name) {
    const KeptError kept;
    void* const function = exportOf(::GetModuleHandleW(L"kernelbase"), name);
    return function ? function : exportOf(::GetModuleHandleW(L"kernel32"), name);
}

} // namespace fragscope::hook
