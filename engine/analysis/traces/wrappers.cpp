#include "engine/analysis/traces/wrappers.h"

#include "engine/base/text.h"

#include <algorithm>
#include <array>

namespace fragscope {
namespace {

bool matchesPattern(std::string_view name, std::string_view pattern) {
    const std::size_t first = pattern.find('*');
    if (first == std::string_view::npos) {
        return name == pattern;
    }
    const std::string_view end = pattern.substr(pattern.rfind('*') + 1);
    if (name.size() < first + end.size() || !name.starts_with(pattern.substr(0, first)) || !name.ends_with(end)) {
        return false;
    }
    std::string_view rest = name.substr(first, name.size() - first - end.size());
    return std::ranges::all_of(splitAt(pattern.substr(first, pattern.size() - first - end.size()), '*'),
                               [&](std::string_view part) {
                                   const std::size_t at = rest.find(part);
                                   rest.remove_prefix(at == std::string_view::npos ? 0 : at + part.size());
                                   return at != std::string_view::npos;
                               });
}

/// Whether the name is an allocating function's, with a short prefix and some of the usual endings: "zmalloc",
/// "g_try_malloc0_n", "ruby_xmalloc2". One such as "test_that_leaks_with_malloc" has too much in front.
bool isNamedAfterMalloc(std::string_view function) {
    constexpr std::size_t longestPrefix = 14;
    constexpr std::array stems{"malloc", "calloc", "realloc", "zalloc", "strdup", "strndup", "memdup", "memalign"};
    constexpr std::array endings{"usable", "internal", "aligned", "array", "zero", "impl", "body",
                                 "die",    "or",       "n",       "z",     "0",    "2",    "64"};
    const std::string letters = replaced(lowerCase(std::string(function)), "_", "");
    std::string_view name = letters;
    const auto endsTheName = [&](std::string_view part) { return name.ends_with(part); };
    while (std::ranges::none_of(stems, endsTheName)) {
        const auto ending = std::ranges::find_if(endings, endsTheName);
        if (ending == endings.end()) {
            return false;
        }
        name.remove_suffix(std::string_view(*ending).size());
    }
    return name.size() <= longestPrefix + std::string_view(*std::ranges::find_if(stems, endsTheName)).size();
}

} // namespace

bool isWrapper(std::string_view function, std::span<const std::string> patterns) {
    // Those of CPython, Rust, HotSpot, nginx, PostgreSQL, Lua and GLib whose names do not give them away.
    constexpr std::array known{"PyMem_*",
                               "_PyMem_*",
                               "PyType_GenericAlloc",
                               "_PyType_AllocNoTrack",
                               "_PyObject_New*",
                               "_PyObject_GC_*",
                               "__rust_*alloc*",
                               "__rdl_*alloc*",
                               "alloc::alloc::*",
                               "alloc::raw_vec::*",
                               "AllocateHeap",
                               "ReallocateHeap",
                               "ngx_alloc",
                               "ngx_palloc*",
                               "palloc*",
                               "AllocSetAlloc",
                               "MemoryContextAlloc*",
                               "l_alloc",
                               "luaM_*",
                               "g_slice_alloc*"};
    for (std::string_view name = function; !name.empty();) {
        const auto matches = [name](std::string_view pattern) { return matchesPattern(name, pattern); };
        if (std::ranges::any_of(known, matches) || std::ranges::any_of(patterns, matches)) {
            return true;
        }
        const std::size_t scope = name.find("::");
        if (scope == std::string_view::npos) {
            return isNamedAfterMalloc(name);
        }
        name.remove_prefix(scope + 2);
    }
    return false;
}

} // namespace fragscope
