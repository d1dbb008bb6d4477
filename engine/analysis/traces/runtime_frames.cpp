#include "engine/analysis/traces/runtime_frames.h"

#include "engine/base/text.h"
#include "engine/model/naming.h"

namespace fragscope {
namespace {

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [text](std::string_view prefix) { return text.starts_with(prefix); });
}

} // namespace

std::string moduleName(std::string_view path) {
    return lowerCase(std::string(fileName(path)));
}

bool isRuntime(const Frame& frame) {
    return frame.function == "_start" || frame.file.starts_with("/usr/include/") ||
           frame.file.find("/include/c++/") != std::string::npos ||
           frame.file.find(R"(\include\c++\)") != std::string::npos ||
           startsWithAny(frame.function, {"std::", "__gnu_cxx::", "operator new", "__cxa_"}) ||
           startsWithAny(moduleName(frame.module),
                         {"libc.so", "libc-2", "ld-linux", "libstdc++", "libc++", "libgcc_s", "libjemalloc",
                          "libmimalloc", "libtcmalloc", "libfragscope-hook", "libwinpthread", "fragscope-hook",
                          "ntdll.", "kernel32.", "kernelbase.", "msvcr", "msvcp", "ucrtbase", "vcruntime"});
}

} // namespace fragscope
