fragscope_layer(symbols USES os model memory SOURCES
    build_ids.cpp class_names.cpp export_table.cpp function_names.cpp ${fragscope_os}/symbols.cpp)
if(WIN32)
    target_link_libraries(fragscope_symbols PRIVATE dbghelp)
else()
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw)
    target_sources(fragscope_symbols PRIVATE linux/source_lines.cpp)
    # Apart from the rest, so that the C API does not come to need libdw.
    set_source_files_properties(linux/source_lines.cpp linux/symbols.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    target_link_libraries(fragscope_symbols PRIVATE
        "$<IF:$<BOOL:${FRAGSCOPE_STATIC}>,${LIBDW_STATIC_LIBRARIES},PkgConfig::LIBDW>")
endif()
