#pragma once

#include "engine/model/frame.h"

#include <memory>
#include <optional>

namespace fragscope {

/// Resolves addresses to names from local files, and asks no symbol server. The build picks the implementation.
class Symbols {
public:
    /// Source lines can be slow to read: unpacking those of glibc alone takes 50 ms.
    enum class Lines : std::uint8_t { Wanted, IfCheap };

    static std::unique_ptr<Symbols> create();

    virtual ~Symbols() = default;

    /// `place` has a module and the offset of a return address. Returns the frames inlined at that call, innermost
    /// first, then the function that contains the call. If nothing is known, it returns `place` itself.
    virtual std::vector<Frame> framesAt(const Frame& place, Lines lines) = 0;
};

/// A mangled name or type as it is written in C++, or nothing if it is not one.
std::optional<std::string> demangled(const std::string& mangled);

/// "game::Level::load" for "_ZN4game5Level4loadEi.cold". A name that is not mangled loses only its suffix.
std::string functionName(const char* symbol);

} // namespace fragscope
