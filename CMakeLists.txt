cmake_minimum_required(VERSION 3.25)
project(fragscope VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "See a process's address space, and what breaks it up")

option(FRAGSCOPE_GUI "Build the window, which needs Qt" ON)
option(FRAGSCOPE_TESTS "Build the tests" ON)
option(FRAGSCOPE_BENCHMARKS "Build the benchmarks" OFF)
option(FRAGSCOPE_STATIC "Build only a statically linked command line" OFF)
option(FRAGSCOPE_ONLY_C_API "Build only the C API, as for 32-bit programs" OFF)
option(FRAGSCOPE_UNITY "Compile sources in batches, which shortens a full build" ON)
option(FRAGSCOPE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(FRAGSCOPE_OUTPUT_DIR ${PROJECT_BINARY_DIR} CACHE PATH "Where bin/ and tests/bin/ go")
include(installer/compilers.cmake)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${FRAGSCOPE_OUTPUT_DIR}/bin${flat_folder})
string(TOLOWER ${CMAKE_SYSTEM_NAME} fragscope_os)
if(WIN32)
    enable_language(RC)
    add_compile_definitions(UNICODE NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0a00)
    set(CMAKE_INSTALL_BINDIR .)
endif()
include(GNUInstallDirs)

# The demo and the tests' targets are built at both widths. On Linux a flag does that. Windows needs another
# compiler, so there this project builds itself a second time, for those programs alone.
if(FRAGSCOPE_ONLY_C_API)
    set(FRAGSCOPE_GUI OFF)
elseif(WIN32 AND CMAKE_SIZEOF_VOID_P EQUAL 4)
    set(only_32_bit_programs ON)
elseif(WIN32)
    set(FRAGSCOPE_HAS_32_BIT ON)
    include(ExternalProject)
    if(MSVC)
        set(for_32_bits CMAKE_GENERATOR_PLATFORM Win32 CMAKE_ARGS -DVCPKG_MANIFEST_DIR=${VCPKG_MANIFEST_DIR}
            -DVCPKG_TARGET_TRIPLET=x86-windows-static -DCMAKE_MSVC_RUNTIME_LIBRARY=MultiThreaded)
    else()
        set(for_32_bits CMAKE_ARGS -DFRAGSCOPE_MINGW=i686 -DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}
            -DFRAGSCOPE_WITH_CLANG=${FRAGSCOPE_WITH_CLANG})
    endif()
    ExternalProject_Add(fragscope_32_bit SOURCE_DIR ${PROJECT_SOURCE_DIR} PREFIX 32-bit
        BUILD_ALWAYS ON INSTALL_COMMAND "" ${for_32_bits} --toolchain ${CMAKE_TOOLCHAIN_FILE}
        -DFRAGSCOPE_OUTPUT_DIR=${PROJECT_BINARY_DIR} -DFRAGSCOPE_WERROR=${FRAGSCOPE_WERROR}
        -DFRAGSCOPE_TESTS=${FRAGSCOPE_TESTS})
else()
    try_compile(FRAGSCOPE_HAS_32_BIT SOURCE_FROM_CONTENT main.cpp "#include <string>\nint main() {}"
                COMPILE_DEFINITIONS -m32 LINK_OPTIONS -m32 NO_CACHE)
endif()

# On Windows, gives a program or DLL its icon, manifest and version. STANDALONE makes it need no DLL of MinGW's.
function(fragscope_windows_file target description)
    if(WIN32)
        configure_file(${PROJECT_SOURCE_DIR}/resources/windows/program.rc.in ${target}.rc)
        target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${target}.rc)
    endif()
    if(MINGW AND ARGN STREQUAL STANDALONE)
        target_link_options(${target} PRIVATE -static)
    endif()
endfunction()

# The sources under a folder may include the project's headers from that folder and the others named, and from nowhere
# else. The "layering" tests hold them to that.
function(fragscope_may_include folder)
    list(JOIN ARGV | allowed)
    set_property(GLOBAL APPEND PROPERTY FRAGSCOPE_LAYERS ${allowed})
endfunction()

# Precompiles library headers, which take most of a source file's compile time, for fragscope_precompiled(). The
# project's own headers are left out, so that a change to one rebuilds only what includes it.
function(fragscope_precompile name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LIBRARIES")
    set(headers algorithm array chrono filesystem functional map memory mutex optional set span string thread
        unordered_map unordered_set variant vector fmt/format.h tl/expected.hpp ${arg_HEADERS})
    list(TRANSFORM headers REPLACE ".+" "<\\0>")
    file(CONFIGURE OUTPUT empty.cpp CONTENT "")
    add_library(fragscope_${name}_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
    target_link_libraries(fragscope_${name}_headers PRIVATE fragscope_options ${arg_LIBRARIES})
    target_precompile_headers(fragscope_${name}_headers PRIVATE ${headers})
endfunction()

function(fragscope_precompiled target name)
    target_precompile_headers(${target} REUSE_FROM fragscope_${name}_headers)
    # A program is otherwise compiled with -fPIE, and GCC takes a precompiled header only with the same flag.
    target_compile_options(${target} PRIVATE $<$<NOT:$<PLATFORM_ID:Windows>>:-fPIC>)
endfunction()

# Compiles a target's sources several at a time, so that the library templates that they share are compiled once. A name
# that is local to one of its files must then not be local to another too.
function(fragscope_compile_in_batches target)
    # With batches, MinGW's GCC 12 and its linker sent calls of a specialised copy of std::from_chars to the original.
    if(FRAGSCOPE_UNITY AND NOT WIN32)
        set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
    endif()
endfunction()

# One layer of the product, in the current folder. It may include the headers of base and of the layers that it USES.
# A SHARED one keeps them all to itself.
function(fragscope_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "SHARED" "PRECOMPILED" "SOURCES;USES")
    if(arg_SHARED)
        add_library(fragscope_${name} SHARED ${arg_SOURCES})
        set(scope PRIVATE)
    else()
        add_library(fragscope_${name} STATIC ${arg_SOURCES})
        set(scope PUBLIC)
        list(APPEND arg_PRECOMPILED standard)
        list(GET arg_PRECOMPILED 0 headers)
        fragscope_precompiled(fragscope_${name} ${headers})
        fragscope_compile_in_batches(fragscope_${name})
    endif()
    target_include_directories(fragscope_${name} ${scope} ${PROJECT_SOURCE_DIR})
    if(NOT name STREQUAL base)
        list(PREPEND arg_USES base)
    endif()
    set(folders "")
    foreach(layer IN ITEMS ${name} LISTS arg_USES)
        get_target_property(folder fragscope_${layer} SOURCE_DIR)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
        list(APPEND folders ${folder})
    endforeach()
    fragscope_may_include(${folders})
    list(TRANSFORM arg_USES PREPEND fragscope_)
    target_link_libraries(fragscope_${name} ${scope} ${arg_USES})
endfunction()

# Adds sources that need a library which the C API must not bring into its host. They are compiled apart from the rest.
function(fragscope_beyond_c_api target)
    target_sources(${target} PRIVATE ${ARGN})
    set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

if(only_32_bit_programs)
    add_subdirectory(app/demo)
    add_subdirectory(engine/trace/hook)
    if(FRAGSCOPE_TESTS)
        add_subdirectory(tests/targets)
    endif()
    return()
endif()

if(FRAGSCOPE_STATIC)
    set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
endif()
if(FRAGSCOPE_STATIC OR MINGW)
    set(ZLIB_USE_STATIC_LIBS ON)
endif()
if(FRAGSCOPE_GUI)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets OpenGL OpenGLWidgets)
endif()

add_subdirectory(engine)
if(NOT FRAGSCOPE_ONLY_C_API)
    add_subdirectory(render)
    add_subdirectory(app)
endif()
add_subdirectory(installer)

if(FRAGSCOPE_TESTS)
    enable_testing()
    if(FRAGSCOPE_ONLY_C_API)
        add_subdirectory(tests/capi)
    else()
        add_subdirectory(tests)
    endif()
endif()
