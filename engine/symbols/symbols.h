#pragma once

#include "engine/base/result.h"
#include "engine/model/frame.h"

#include <memory>
#include <optional>

namespace fragscope {

/// Where to look for debug files, besides the module itself and the system's own places.
struct SymbolSources {
    /// Each is searched with all its subfolders, by build id.
    std::vector<std::string> folders;
    /// Allows the servers in DEBUGINFOD_URLS or _NT_SYMBOL_PATH to be asked.
    bool asksServers = false;

    bool empty() const { return folders.empty() && !asksServers; }
};

/// Resolves addresses to names. The build picks the implementation.
class Symbols {
public:
    /// Source lines can be slow to read: unpacking those of glibc alone takes 50 ms.
    enum class Lines : std::uint8_t { Wanted, IfCheap };

    /// Fails if a folder is missing, or if servers are wanted and cannot be asked.
    static Result<std::unique_ptr<Symbols>> create(const SymbolSources& sources = {});

    virtual ~Symbols() = default;

    /// `place` has a module and the offset of a return address. Returns the frames inlined at that call, innermost
    /// first, then the function that contains the call. If nothing is known, it returns `place` itself. Unless
    /// `buildId` is empty, no file with another id is used.
    virtual std::vector<Frame> framesAt(const Frame& place, const std::string& buildId, Lines lines) = 0;
};

/// A mangled name or type as it is written in C++, or nothing if it is not one.
std::optional<std::string> demangled(const std::string& mangled);

/// "game::Level::load" for "_ZN4game5Level4loadEi.cold". A name that is not mangled loses only its suffix.
std::string functionName(const char* symbol);

} // namespace fragscope
