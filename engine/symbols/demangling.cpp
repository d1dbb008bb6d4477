#include "engine/symbols/symbols.h"

#include <cstdlib>

// Visual C++ has no demangler for the names of GCC and Clang. Its own names are undecorated by DbgHelp.
#if __has_include(<cxxabi.h>)
#include <cxxabi.h>
#endif

namespace fragscope {

std::optional<std::string> demangled([[maybe_unused]] const std::string& mangled) {
#if __has_include(<cxxabi.h>)
    const std::unique_ptr<char, decltype([](char* text) { std::free(text); })> name(
        abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr));
    return name ? std::optional<std::string>(name.get()) : std::nullopt;
#else
    return std::nullopt;
#endif
}

} // namespace fragscope
