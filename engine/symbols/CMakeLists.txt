fragscope_layer(symbols USES os model memory SOURCES
    build_ids.cpp class_names.cpp debug_files.cpp demangling.cpp export_table.cpp function_names.cpp source_lines.cpp)
if(FRAGSCOPE_ONLY_C_API)
    return()
endif()

fragscope_beyond_c_api(fragscope_symbols ${fragscope_os}/symbols.cpp)
if(WIN32)
    target_link_libraries(fragscope_symbols PRIVATE dbghelp)
else()
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET GLOBAL libdw)
    fragscope_beyond_c_api(fragscope_symbols linux/source_lines.cpp linux/symbol_servers.cpp)
    add_library(fragscope_libdw INTERFACE)
    target_link_libraries(fragscope_libdw INTERFACE
        "$<IF:$<BOOL:${FRAGSCOPE_STATIC}>,${LIBDW_STATIC_LIBRARIES},PkgConfig::LIBDW>")
    target_link_libraries(fragscope_symbols PRIVATE fragscope_libdw)
endif()
