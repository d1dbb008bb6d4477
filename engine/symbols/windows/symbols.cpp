#include "engine/symbols/symbols.h"

#include "engine/base/text.h"
#include "engine/os/files.h"
#include "engine/os/windows/system.h"

#include <dbghelp.h>

#include <map>
#include <mutex>
#include <optional>

// MinGW's import library has these, and its header does not.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
DWORD WINAPI SymAddrIncludeInlineTrace(HANDLE, DWORD64);
BOOL WINAPI SymQueryInlineTrace(HANDLE, DWORD64, DWORD, DWORD64, DWORD64, DWORD*, DWORD*);
BOOL WINAPI SymFromInlineContextW(HANDLE, DWORD64, ULONG, DWORD64*, SYMBOL_INFOW*);
BOOL WINAPI SymGetLineFromInlineContextW(HANDLE, DWORD64, ULONG, DWORD64, DWORD*, IMAGEHLP_LINEW64*);
}
// NOLINTEND(readability-identifier-naming)

namespace fragscope {
namespace {

/// DbgHelp serves one thread at a time.
std::mutex dbgHelpLock;

/// DbgHelp accepts any unique value as a process handle, and then reads only files. Each module is loaded at its own
/// made-up base address.
class DbgHelpSymbols : public Symbols {
public:
    DbgHelpSymbols() {
        const std::scoped_lock lock(dbgHelpLock);
        ::SymSetOptions(SYMOPT_UNDNAME | SYMOPT_LOAD_LINES | SYMOPT_FAIL_CRITICAL_ERRORS | SYMOPT_NO_PROMPTS |
                        SYMOPT_IGNORE_NT_SYMPATH | SYMOPT_INCLUDE_32BIT_MODULES);
        ::SymInitializeW(this, L".", FALSE);
    }
    DbgHelpSymbols(const DbgHelpSymbols&) = delete;
    DbgHelpSymbols& operator=(const DbgHelpSymbols&) = delete;
    ~DbgHelpSymbols() override {
        const std::scoped_lock lock(dbgHelpLock);
        ::SymCleanup(this);
    }

    std::vector<Frame> framesAt(const Frame& place, Lines /*lines*/) override {
        const std::scoped_lock lock(dbgHelpLock);
        const Address base = baseOf(place.module);
        if (base == 0) {
            return {place};
        }
        // The call is the instruction before the return address.
        const Address address = base + place.offset - 1;
        const DWORD inlined = ::SymAddrIncludeInlineTrace(this, address);
        DWORD context = 0;
        DWORD index = 0;
        const bool hasInlined =
            inlined > 0 && ::SymQueryInlineTrace(this, address, 0, address, address, &context, &index) != 0;
        std::vector<Frame> frames;
        for (DWORD i = 0; i <= (hasInlined ? inlined : 0); ++i) {
            frames.push_back(frameAt(place, address, hasInlined ? std::optional(context + i) : std::nullopt));
        }
        // Where Wine has no line for an inlined call, it gives that of the function around it.
        const Frame outer = frames.back();
        frames.pop_back();
        std::erase_if(frames, [&](const Frame& frame) { return frame.line == outer.line && frame.file == outer.file; });
        frames.push_back(outer);
        return frames;
    }

private:
    Address baseOf(const std::string& module) {
        const auto [entry, isNew] = bases_.try_emplace(module);
        if (isNew) {
            const std::filesystem::path path = pathFromUtf8(validUtf8(module));
            ::SymSetSearchPathW(this, path.parent_path().c_str());
            entry->second =
                ::SymLoadModuleExW(this, nullptr, path.c_str(), nullptr, bases_.size() * 4 * gibibyte, 0, nullptr, 0);
        }
        return entry->second;
    }

    Frame frameAt(Frame frame, Address address, std::optional<DWORD> context) {
        struct {
            SYMBOL_INFOW si{.SizeOfStruct = sizeof(SYMBOL_INFOW), .MaxNameLen = MAX_SYM_NAME};
            std::array<wchar_t, MAX_SYM_NAME> restOfName{};
        } symbol;
        DWORD64 distance = 0;
        if ((context ? ::SymFromInlineContextW(this, address, *context, &distance, &symbol.si)
                     : ::SymFromAddrW(this, address, &distance, &symbol.si)) != 0) {
            frame.function = functionName(narrow(symbol.si.Name).c_str());
        }
        IMAGEHLP_LINEW64 line{.SizeOfStruct = sizeof(line)};
        DWORD column = 0;
        if ((context ? ::SymGetLineFromInlineContextW(this, address, *context, 0, &column, &line)
                     : ::SymGetLineFromAddrW64(this, address, &column, &line)) != 0) {
            frame.file = narrow(line.FileName);
            frame.line = line.LineNumber;
        }
        return frame;
    }

    std::map<std::string, Address> bases_;
};

} // namespace

std::unique_ptr<Symbols> Symbols::create() {
    return std::make_unique<DbgHelpSymbols>();
}

} // namespace fragscope
