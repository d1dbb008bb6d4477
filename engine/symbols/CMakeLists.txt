fragscope_layer(symbols USES os model memory SOURCES
    build_ids.cpp class_names.cpp debug_files.cpp export_table.cpp function_names.cpp source_lines.cpp
    ${fragscope_os}/symbols.cpp)
if(WIN32)
    target_link_libraries(fragscope_symbols PRIVATE dbghelp)
else()
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET GLOBAL libdw)
    target_sources(fragscope_symbols PRIVATE linux/source_lines.cpp linux/symbol_servers.cpp)
    # Apart from the rest, so that the C API does not come to need libdw.
    set_source_files_properties(linux/source_lines.cpp linux/symbol_servers.cpp linux/symbols.cpp
                                PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    add_library(fragscope_libdw INTERFACE)
    target_link_libraries(fragscope_libdw INTERFACE
        "$<IF:$<BOOL:${FRAGSCOPE_STATIC}>,${LIBDW_STATIC_LIBRARIES},PkgConfig::LIBDW>")
    target_link_libraries(fragscope_symbols PRIVATE fragscope_libdw)
endif()
