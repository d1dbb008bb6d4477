#pragma once

#include "engine/base/result.h"
#include "engine/capi/include/fragscope/fragscope.h"

#include <initializer_list>

namespace fragscope::capi {

/// A reference to the caller's function. Unlike std::function, it never allocates.
struct Work {
    Result<void> (*run)(const void* function) = nullptr;
    const void* function = nullptr;
};

/// An argument that must not be null, and its name in the public header.
struct Needed {
    const void* pointer = nullptr;
    const char* name = "";
};

fragscope_status performWork(std::initializer_list<Needed> needed, Work work);

/// Runs the body of an API call. It takes the library's lock, runs `function` on the library's own stack, and turns
/// errors and exceptions into a status and a message. Code outside it must not allocate.
template <typename Function>
fragscope_status perform(std::initializer_list<Needed> needed, const Function& function) {
    return performWork(needed,
                       {[](const void* f) -> Result<void> { return (*static_cast<const Function*>(f))(); }, &function});
}

const char* lastError();

} // namespace fragscope::capi
