#pragma once

#include "engine/base/range.h"

#include <string>

namespace fragscope {

/// One frame of a call stack. Unknown fields are empty or 0.
struct Frame {
    /// Qualified, and without its parameters.
    std::string function;
    /// The full path.
    std::string module;
    std::string file;
    std::uint32_t line = 0;
    /// The return address relative to the module's base, or the absolute address if it is in no module.
    Address offset = 0;

    friend bool operator==(const Frame&, const Frame&) = default;
};

/// "load_level (game.cpp:88)", or with less known, "inflate (libz.so.1)" or "game+0x1a2b".
std::string describe(const Frame& frame);

} // namespace fragscope
