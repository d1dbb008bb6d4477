#pragma once

#include "engine/base/result.h"
#include "engine/capi/include/fragscope/fragscope.h"

#include <initializer_list>

namespace fragscope::capi {

/// A function of the caller's, by reference. Unlike std::function it never allocates.
struct Work {
    Result<void> (*run)(const void* function) = nullptr;
    const void* function = nullptr;
};

/// A pointer that must not be null, and what the header calls it.
struct Needed {
    const void* pointer = nullptr;
    const char* name = "";
};

fragscope_status performWork(std::initializer_list<Needed> needed, Work work);

/// The one way in: it waits its turn, runs on the library's own stack, and turns errors and exceptions into a status
/// and a message. Nothing outside it may allocate.
template <typename Function>
fragscope_status perform(std::initializer_list<Needed> needed, const Function& function) {
    return performWork(needed,
                       {[](const void* f) -> Result<void> { return (*static_cast<const Function*>(f))(); }, &function});
}

const char* lastError();

} // namespace fragscope::capi
