add_subdirectory(hook)

find_package(tsl-robin-map REQUIRED)
fragscope_layer(trace USES os model symbols analysis scan store monitor SOURCES
    hooked_process.cpp ring_reader.cpp stack_collector.cpp trace_builder.cpp tracer.cpp trial.cpp
    ${fragscope_os}/hooked_process.cpp)
target_link_libraries(fragscope_trace PUBLIC tsl::robin_map)
get_property(hooks GLOBAL PROPERTY FRAGSCOPE_HOOKS)
add_dependencies(fragscope_trace ${hooks})
if(NOT WIN32)
    target_sources(fragscope_trace PRIVATE hook/linux/launch.cpp linux/allocators.cpp)
    file(RELATIVE_PATH from_programs /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_LIBDIR}/fragscope)
    target_compile_definitions(fragscope_trace PRIVATE FRAGSCOPE_HOOK_FOLDER="${from_programs}")
endif()
