#pragma once

#include "engine/base/range.h"

#include <string>

namespace fragscope {

/// One line of a call stack. What is not known is empty, or 0.
struct Frame {
    /// Qualified, and without its parameters.
    std::string function;
    /// The full path.
    std::string module;
    std::string file;
    std::uint32_t line = 0;
    /// Of the return address, from where the module was loaded; the address itself if it is in none.
    Address offset = 0;

    friend bool operator==(const Frame&, const Frame&) = default;
};

/// "load_level (game.cpp:88)", or with less known, "inflate (libz.so.1)" or "game+0x1a2b".
std::string describe(const Frame& frame);

} // namespace fragscope
