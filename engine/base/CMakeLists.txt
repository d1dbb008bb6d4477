# What every layer is compiled with.
add_library(fragscope_options INTERFACE)
target_link_libraries(fragscope_options INTERFACE fmt::fmt$<$<BOOL:${FRAGSCOPE_STATIC}>:-header-only> tl::expected)
# Before glibc 2.34 this adds a flag, which the precompiled headers must have too.
if(NOT WIN32)
    target_link_libraries(fragscope_options INTERFACE Threads::Threads)
endif()
target_compile_definitions(fragscope_options INTERFACE FRAGSCOPE_VERSION="${PROJECT_VERSION}")

# Everything that links this is instrumented. The demo and the tests' targets are not, because a
# sanitizer would reshape the very address space under test.
set(FRAGSCOPE_SANITIZERS "" CACHE STRING "Value for -fsanitize=")
if(FRAGSCOPE_SANITIZERS)
    target_compile_options(fragscope_options INTERFACE -fsanitize=${FRAGSCOPE_SANITIZERS} -fno-sanitize-recover=all)
    target_link_options(fragscope_options INTERFACE -fsanitize=${FRAGSCOPE_SANITIZERS})
endif()
fragscope_precompile(standard)

fragscope_layer(base SOURCES
    durations.cpp range.cpp text.cpp units.cpp)
target_link_libraries(fragscope_base PUBLIC fragscope_options)
target_include_directories(fragscope_base SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
