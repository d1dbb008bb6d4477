#include "engine/symbols/symbols.h"

#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/os/files.h"
#include "engine/os/windows/system.h"
#include "engine/symbols/debug_files.h"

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
    /// `servers` is a search path of DbgHelp's, or empty.
    DbgHelpSymbols(DebugFiles files, std::wstring servers) : files_(std::move(files)), servers_(std::move(servers)) {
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

    std::vector<Frame> framesAt(const Frame& place, const std::string& buildId, Lines /*lines*/) override {
        const std::scoped_lock lock(dbgHelpLock);
        const Address base = baseOf(place.module, buildId);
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
    // Given the image, DbgHelp takes only the PDB that goes with it.
    Address baseOf(const std::string& module, const std::string& buildId) {
        const auto [entry, isNew] = bases_.try_emplace({module, buildId});
        if (!isNew) {
            return entry->second;
        }
        const std::vector<std::filesystem::path> images = files_.standingFor(module, buildId);
        std::wstring places;
        for (const std::filesystem::path& image : images) {
            places += image.parent_path().native() + L';';
        }
        for (const std::filesystem::path& folder : files_.folders()) {
            places += folder.native() + L';';
        }
        ::SymSetSearchPathW(this, (places + servers_).c_str());
        const std::filesystem::path file = images.empty() ? findPdb(module, buildId) : images.front();
        constexpr DWORD anySize = 2 * gibibyte - 1;
        return entry->second =
                   file.empty() ? 0
                                : ::SymLoadModuleExW(this, nullptr, file.c_str(), nullptr, bases_.size() * 4 * gibibyte,
                                                     images.empty() ? anySize : 0, nullptr, 0);
    }

    /// Without the image, the PDB is taken to have the module's name. The id is its GUID and then its age.
    std::filesystem::path findPdb(const std::string& module, const std::string& buildId) {
        constexpr std::size_t guidDigits = 32;
        const auto digits = [&](std::size_t first, std::size_t count) {
            return parseNumber<DWORD>(buildId.substr(std::min(first, buildId.size()), count), 16).value_or(0);
        };
        GUID guid{digits(0, 8), static_cast<WORD>(digits(8, 4)), static_cast<WORD>(digits(12, 4))};
        for (std::size_t i = 0; i < std::size(guid.Data4); ++i) {
            guid.Data4[i] = static_cast<BYTE>(digits(16 + 2 * i, 2));
        }
        const std::filesystem::path name = pathFromUtf8(validUtf8(module)).filename().replace_extension(".pdb");
        std::array<wchar_t, MAX_PATH + 1> found{};
        // MinGW's header declares this buffer narrow.
        const auto find =
            reinterpret_cast<BOOL(WINAPI*)(HANDLE, PCWSTR, PCWSTR, void*, DWORD, DWORD, DWORD, PWSTR, void*, void*)>(
                reinterpret_cast<void (*)()>(::SymFindFileInPathW));
        return find(this, nullptr, name.c_str(), &guid, digits(guidDigits, 8), 0, SSRVOPT_GUIDPTR, found.data(),
                    nullptr, nullptr) != 0
                   ? found.data()
                   : L"";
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

    DebugFiles files_;
    std::wstring servers_;
    /// By path and build id.
    std::map<std::pair<std::string, std::string>, Address> bases_;
};

} // namespace

Result<std::unique_ptr<Symbols>> Symbols::create(const SymbolSources& sources) {
    const wchar_t* const servers = sources.asksServers ? ::_wgetenv(L"_NT_SYMBOL_PATH") : L"";
    if (servers == nullptr) {
        return fail(Cause::BadInput, "No symbol server is known.", "Set _NT_SYMBOL_PATH to the address of one.");
    }
    return DebugFiles::in(sources.folders).map([&](DebugFiles&& files) -> std::unique_ptr<Symbols> {
        return std::make_unique<DbgHelpSymbols>(std::move(files), servers);
    });
}

} // namespace fragscope
