add_subdirectory(hook)

find_package(tsl-robin-map REQUIRED)
fragscope_layer(trace USES os model memory symbols analysis scan store monitor SOURCES
    hooked_process.cpp injector.cpp older_blocks.cpp process_tracer.cpp ring_reader.cpp stack_collector.cpp
    trace_builder.cpp trace_file.cpp tracer.cpp trial.cpp ${fragscope_os}/injector.cpp
    ${fragscope_os}/trial_variants.cpp)
target_link_libraries(fragscope_trace PUBLIC tsl::robin_map)
get_property(hooks GLOBAL PROPERTY FRAGSCOPE_HOOKS)
add_dependencies(fragscope_trace ${hooks})
if(WIN32)
    target_sources(fragscope_trace PRIVATE windows/hook_loader.cpp)
else()
    target_sources(fragscope_trace PRIVATE
        hook/linux/launch.cpp linux/join_checks.cpp linux/safe_point.cpp linux/shared_ring.cpp linux/target_code.cpp)
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_SIZEOF_VOID_P EQUAL 8)
        target_sources(fragscope_trace PRIVATE linux/x86/detour_code.cpp linux/x86/join.cpp linux/x86/stopped_thread.cpp)
    else()
        target_sources(fragscope_trace PRIVATE linux/join_elsewhere.cpp)
    endif()
    target_link_libraries(fragscope_trace PRIVATE fragscope_libdw)
    file(RELATIVE_PATH from_programs /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_LIBDIR}/fragscope)
    target_compile_definitions(fragscope_trace PRIVATE FRAGSCOPE_HOOK_FOLDER="${from_programs}")
endif()
