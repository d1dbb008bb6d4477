fragscope_layer(model SOURCES
    capture.cpp capture_builder.cpp counters.cpp durations.cpp naming.cpp page_set.cpp protection.cpp range.cpp
    region.cpp text.cpp trace.cpp units.cpp)
target_link_libraries(fragscope_model PUBLIC fmt::fmt$<$<BOOL:${FRAGSCOPE_STATIC}>:-header-only> tl::expected)
target_include_directories(fragscope_model SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
target_compile_definitions(fragscope_model PUBLIC FRAGSCOPE_VERSION="${PROJECT_VERSION}")

# Everything that links the model is instrumented. The demo and the tests' targets are not, because a
# sanitizer would reshape the very address space under test.
set(FRAGSCOPE_SANITIZERS "" CACHE STRING "Value for -fsanitize=")
if(FRAGSCOPE_SANITIZERS)
    target_compile_options(fragscope_model PUBLIC -fsanitize=${FRAGSCOPE_SANITIZERS} -fno-sanitize-recover=all)
    target_link_options(fragscope_model PUBLIC -fsanitize=${FRAGSCOPE_SANITIZERS})
endif()
