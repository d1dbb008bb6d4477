#include "tests/targets/protocol.h"

#include <windows.h>

#include <array>
#include <filesystem>
#include <future>
#include <thread>

namespace {

using namespace target;

std::wstring wide(const std::string& text) {
    return std::filesystem::path(std::u8string(text.begin(), text.end())).wstring();
}

DWORD protectionFrom(Words& words) {
    const std::string word = words.text();
    if (word == "---") {
        return PAGE_NOACCESS;
    }
    return (word[1] == 'w' ? PAGE_READWRITE : PAGE_READONLY) | (word.ends_with("+guard") ? PAGE_GUARD : 0);
}

std::uintptr_t allocate(std::uintptr_t at, std::size_t size, DWORD protection) {
    const DWORD reserve = at == 0 ? MEM_RESERVE : 0;
    return number(
        VirtualAlloc(pointer(at), size, reserve | (protection == PAGE_NOACCESS ? 0 : MEM_COMMIT), protection));
}

std::uintptr_t mapView(HANDLE file, DWORD protection, DWORD size) {
    return number(
        MapViewOfFile(CreateFileMappingW(file, nullptr, protection, 0, size, nullptr), FILE_MAP_READ, 0, 0, 0));
}

HANDLE openFile(const std::string& path) {
    return CreateFileW(wide(path).c_str(), GENERIC_READ, FILE_SHARE_READ, nullptr, OPEN_EXISTING, 0, nullptr);
}

/// Returns the addresses of the library's base, a function in it, and its zero-filled data.
Numbers loadLibrary(const std::string& path) {
    auto* const library = LoadLibraryW(wide(path).c_str());
    auto* const function = reinterpret_cast<void*>(GetProcAddress(library, "knownZeroedData"));
    return {number(library), number(function), number(reinterpret_cast<char* (*)()>(function)())};
}

/// Returns the thread's id, an address on its stack, and its TEB.
Numbers startThread() {
    std::promise<Numbers> started;
    std::future<Numbers> facts = started.get_future();
    std::thread([promise = std::move(started)]() mutable {
        const char onStack = 0;
        promise.set_value({GetCurrentThreadId(), number(&onStack), number(NtCurrentTeb())});
        Sleep(INFINITE);
    }).detach();
    return facts.get();
}

void churn() {
    std::thread([] {
        std::array<std::uintptr_t, 64> blocks{};
        for (std::size_t i = 0;; ++i) {
            std::uintptr_t& block = blocks[i * 7 % blocks.size()];
            VirtualFree(pointer(block), 0, MEM_RELEASE);
            block = allocate(0, (i % 40 + 1) * page, i % 2 == 0 ? PAGE_READWRITE : PAGE_NOACCESS);
            // Wine answers a query from inside the target, under a lock that a thread with no pauses would hog.
            if (i % 8 == 0) {
                Sleep(1);
            }
        }
    }).detach();
}

void reserveAll() {
    for (std::size_t size = std::size_t{1} << (sizeof(void*) == 4 ? 30 : 46); size >= page; size /= 2) {
        while (allocate(0, size, PAGE_NOACCESS) != 0) {
        }
    }
}

void denyEveryone() {
    ACL empty{};
    SECURITY_DESCRIPTOR descriptor{};
    InitializeAcl(&empty, sizeof(empty), ACL_REVISION);
    InitializeSecurityDescriptor(&descriptor, SECURITY_DESCRIPTOR_REVISION);
    SetSecurityDescriptorDacl(&descriptor, TRUE, &empty, FALSE);
    SetKernelObjectSecurity(GetCurrentProcess(), DACL_SECURITY_INFORMATION, &descriptor);
}

Numbers changeMemory(const std::string& command, Words& words) {
    const std::uintptr_t first = words.number();
    if (command == "map") {
        return {allocate(0, first, protectionFrom(words))};
    }
    if (command == "shared") {
        return {mapView(INVALID_HANDLE_VALUE, PAGE_READWRITE, static_cast<DWORD>(first))};
    }
    if (command == "try") {
        const std::uintptr_t start = allocate(0, first, PAGE_NOACCESS);
        return {start != 0 && VirtualFree(pointer(start), 0, MEM_RELEASE) != 0 ? 1U : 0U};
    }
    const std::uintptr_t size = words.number();
    if (command == "reserve-at") {
        return {number(VirtualAlloc(pointer(first), size, MEM_RESERVE, PAGE_NOACCESS))};
    }
    if (command == "protect") {
        allocate(first, size, protectionFrom(words));
    } else if (command == "unmap") {
        VirtualFree(pointer(first), 0, MEM_RELEASE);
    } else {
        std::_Exit(1);
    }
    return {};
}

/// Fills a new heap with small, plain and large blocks, and frees some. Returns the heap, and the count and the size of
/// the blocks that HeapWalk then finds in use, and what HeapSummary says is committed.
Numbers shapeHeap(DWORD flags) {
    HANDLE heap = HeapCreate(flags, 0, 0);
    std::vector<void*> blocks(20'000);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        const std::size_t size = i % 5000 == 1 ? 2'000'000 : 40 + i % 7 * (i % 50 == 0 ? 5000 : 100);
        blocks[i] = HeapAlloc(heap, 0, size);
        std::fill_n(static_cast<char*>(blocks[i]), size, '\x81');
    }
    for (std::size_t i = 0; i < blocks.size(); i += 3) {
        HeapFree(heap, 0, blocks[i]);
    }
    Numbers answer{number(heap), 0, 0, 0};
    for (PROCESS_HEAP_ENTRY entry{}; HeapWalk(heap, &entry) != 0;) {
        if ((entry.wFlags & PROCESS_HEAP_ENTRY_BUSY) != 0) {
            answer[1] += 1;
            answer[2] += entry.cbData + entry.cbOverhead;
        }
    }
    // HEAP_SUMMARY: its own size, and then the bytes allocated, committed, reserved and reserved at most.
    std::array<SIZE_T, 5> summary{sizeof(summary)};
    const auto summarise = reinterpret_cast<BOOL(WINAPI*)(HANDLE, DWORD, void*)>(
        reinterpret_cast<void (*)()>(GetProcAddress(GetModuleHandleW(L"kernel32"), "HeapSummary")));
    answer[3] = summarise != nullptr && summarise(heap, 0, summary.data()) != 0 ? summary[2] : 0;
    return answer;
}

Numbers obey(Words words) {
    const std::string command = words.text();
    if (command == "file" || command == "image") {
        return {mapView(openFile(words.text()), PAGE_READONLY | (command == "image" ? SEC_IMAGE : 0), 0)};
    }
    if (command == "library") {
        return loadLibrary(words.text());
    }
    if (command == "thread") {
        return startThread();
    }
    if (command == "heaps") {
        return {number(GetProcessHeap()), number(HeapCreate(0, 0, 0))};
    }
    if (command == "shape-heap") {
        return shapeHeap(static_cast<DWORD>(words.number()));
    }
    if (command == "top") {
        SYSTEM_INFO system{};
        GetSystemInfo(&system);
        return {number(system.lpMaximumApplicationAddress)};
    }
    if (command == "window") {
        CreateWindowW(L"STATIC", wide(words.text()).c_str(), WS_OVERLAPPEDWINDOW | WS_VISIBLE, 0, 0, 200, 100, nullptr,
                      nullptr, nullptr, nullptr);
    } else if (command == "churn") {
        churn();
    } else if (command == "reserve-all") {
        reserveAll();
    } else if (command == "deny") {
        denyEveryone();
    } else {
        return changeMemory(command, words);
    }
    return {};
}

} // namespace

int main() try { serve(obey); } catch (const std::exception& exception) {
    std::cerr << exception.what() << '\n';
    return 1;
}
