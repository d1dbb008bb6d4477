add_subdirectory(hook)

fragscope_layer(trace USES os model analysis monitor scan store SOURCES
    function_names.cpp hooked_process.cpp ring_reader.cpp stack_collector.cpp trace_builder.cpp tracer.cpp trial.cpp
    ${fragscope_os}/hooked_process.cpp ${fragscope_os}/symbols.cpp)
get_property(hooks GLOBAL PROPERTY FRAGSCOPE_HOOKS)
add_dependencies(fragscope_trace ${hooks})
if(WIN32)
    target_link_libraries(fragscope_trace PRIVATE dbghelp)
else()
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(LIBDW REQUIRED libdw)
    target_sources(fragscope_trace PRIVATE
        hook/linux/launch.cpp linux/allocators.cpp linux/elf_file.cpp linux/source_lines.cpp)
    target_link_libraries(fragscope_trace PRIVATE
        "$<IF:$<BOOL:${FRAGSCOPE_STATIC}>,${LIBDW_STATIC_LIBRARIES},${LIBDW_LIBRARIES}>")
    file(RELATIVE_PATH from_programs /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_LIBDIR}/fragscope)
    target_compile_definitions(fragscope_trace PRIVATE FRAGSCOPE_HOOK_FOLDER="${from_programs}")
endif()
