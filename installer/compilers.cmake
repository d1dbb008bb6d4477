# What differs between the options of GCC and Clang on one side, and of Visual C++ on the other. Targets that are also
# built for Windows use these names. engine/base/compiler.h does the same for the source.
if(MSVC)
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:/W3;/permissive-;/utf-8;/bigobj;/MP;/Zc:__cplusplus;/Zc:preprocessor>")
    add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
    # The manifest is among each file's resources.
    add_link_options(/MANIFEST:NO)
    set(unoptimised /Od)
    set(optimised /O2)
    set(with_every_call /O1 /Oi- /Oy- /Z7)
    set(with_frames /Oy-)
    set(with_lines /Z7)
    set(with_debug_file /DEBUG /INCREMENTAL:NO /PDBALTPATH:%_PDB%)
    set(large_address_aware /LARGEADDRESSAWARE)
    set(at_fixed_address /DYNAMICBASE:NO /BASE:)
    # Visual Studio would otherwise add a folder for the configuration.
    set(flat_folder $<0:>)
    return()
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
                    -Wno-missing-field-initializers $<$<BOOL:${FRAGSCOPE_WERROR}>:-Werror>)
set(unoptimised -O0)
# The hook unwinds from its own frames, so it makes no tail calls. With no exceptions, noexcept stops nothing, and one
# that a signal handler throws passes through as it does through libc.
set(optimised -O3 -U_GLIBCXX_ASSERTIONS -fno-exceptions -fno-threadsafe-statics -fno-optimize-sibling-calls)
# Wine reads DWARF up to version 4.
set(with_every_call -O1 -gdwarf-4 -g1 -fno-builtin)
set(with_frames -fno-omit-frame-pointer)
set(with_lines -g1)
# conda-forge's compiler adds no build id by itself.
set(with_debug_file $<$<PLATFORM_ID:Linux>:LINKER:--build-id>)
set(large_address_aware LINKER:--large-address-aware)
set(at_fixed_address LINKER:--disable-dynamicbase,--image-base=)
# GCC 12 takes the segment offset in NtCurrentTeb() for a null pointer.
set(with_teb_access $<$<PLATFORM_ID:Windows>:-Wno-array-bounds>)

if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    # Addresses have 64 bits at either width, and are used as indexes wherever the bytes behind them are in hand.
    add_compile_options(-Wno-conversion)
    add_compile_definitions(_FILE_OFFSET_BITS=64)
endif()

# Later GCCs take any function that returns a span, and is given a temporary, for one that returns a view of it.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    add_compile_options(-Wno-dangling-reference)
endif()

if(MINGW)
    find_program(FRAGSCOPE_CLANG NAMES clang++-22 clang++ REQUIRED)
    set(as_clang ${CMAKE_CURRENT_LIST_DIR}/windows/as-clang.sh ${FRAGSCOPE_CLANG})
    option(FRAGSCOPE_WITH_CLANG "Compile and link everything with Clang, against MinGW's libraries" OFF)
    if(FRAGSCOPE_WITH_CLANG)
        set(CMAKE_CXX_COMPILER_LAUNCHER ${as_clang})
        set(CMAKE_CXX_LINKER_LAUNCHER ${as_clang})
        # GCC 12's own std::stable_sort calls a deprecated function.
        add_compile_options(-Wno-deprecated-declarations)
        # As in GCC's C++ library, whose std::call_once has thread-local variables.
        add_compile_options(-femulated-tls)
        # Names and lines go into PDBs, as with Visual Studio. Wine's DbgHelp can crash on a module that names no PDB.
        set(with_every_call -O1 -g -gcodeview -fno-builtin)
        add_link_options(LINKER:--pdb=)
    endif()
endif()
