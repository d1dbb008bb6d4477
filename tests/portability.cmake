# Fails if a source that is built for Windows uses an extension of GCC. Those belong in engine/base/compiler.h.
file(GLOB_RECURSE sources RELATIVE ${ROOT} ${ROOT}/engine/*.h ${ROOT}/engine/*.cpp ${ROOT}/render/*.h ${ROOT}/render/*.cpp
     ${ROOT}/app/*.h ${ROOT}/app/*.cpp)
if(NOT sources)
    message(FATAL_ERROR "${ROOT} has no sources")
endif()
# The C API's header stands alone, and the channel's lines are for glibc only.
list(FILTER sources EXCLUDE REGEX "linux|base/compiler.h|fragscope/fragscope.h|hook/channel.cpp")
foreach(source IN LISTS sources)
    file(STRINGS ${ROOT}/${source} lines REGEX "gnu::|__attribute__|__builtin_|__int128|__extension__|pragma GCC|asm ?(volatile|\\()")
    if(lines)
        message(SEND_ERROR "${source} has ${lines}")
    endif()
endforeach()
