cmake_minimum_required(VERSION 3.25)
project(fragscope VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "See a process's address space, and what breaks it up")

option(FRAGSCOPE_GUI "Build the window, which needs Qt" ON)
option(FRAGSCOPE_TESTS "Build the tests" ON)
option(FRAGSCOPE_BENCHMARKS "Build the benchmarks" OFF)
option(FRAGSCOPE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
include(GNUInstallDirs)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
                    -Wno-missing-field-initializers $<$<BOOL:${FRAGSCOPE_WERROR}>:-Werror>)

# With a 32-bit toolchain at hand, the demo and the tests' targets are built at both widths.
try_compile(FRAGSCOPE_HAS_32_BIT SOURCE_FROM_CONTENT main.cpp "#include <string>\nint main() {}"
            COMPILE_DEFINITIONS -m32 LINK_OPTIONS -m32 NO_CACHE)

# One layer of the product. It may include the headers of the layers that it USES and no others; the
# "layering" test holds it to that.
function(fragscope_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
    add_library(fragscope_${name} STATIC ${arg_SOURCES})
    target_include_directories(fragscope_${name} PUBLIC ${PROJECT_SOURCE_DIR})
    set_property(GLOBAL APPEND PROPERTY FRAGSCOPE_LAYERS ${name})
    set_target_properties(fragscope_${name} PROPERTIES FRAGSCOPE_USES "${arg_USES}")
    list(TRANSFORM arg_USES PREPEND fragscope_)
    target_link_libraries(fragscope_${name} PUBLIC ${arg_USES})
endfunction()

if(FRAGSCOPE_GUI)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets OpenGL OpenGLWidgets)
    add_compile_definitions(QT_NO_KEYWORDS)
endif()

add_subdirectory(engine)
add_subdirectory(render)
add_subdirectory(app)

if(FRAGSCOPE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
