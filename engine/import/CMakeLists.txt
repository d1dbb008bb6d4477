fragscope_layer(import USES model memory symbols SOURCES
    dumps/elf_core.cpp dumps/minidump.cpp dumps/minidump_file.cpp dumps/record.cpp
    linux/capture.cpp linux/images.cpp linux/limits.cpp linux/proc_maps.cpp linux/stacks.cpp
    listings/gdb_mappings.cpp listings/hs_err.cpp listings/hs_err_areas.cpp listings/hs_err_machine.cpp
    listings/jvm_nmt.cpp listings/macos_vmmap.cpp listings/maps.cpp listings/pmap.cpp listings/sanitizer_map.cpp
    listings/tombstone.cpp listings/vmmap_columns.cpp listings/vmmap_csv.cpp listings/vmmap_rows.cpp
    listings/vmusage.cpp listings/windbg_address.cpp listings/windbg_rows.cpp
    listings/windbg_summary.cpp
    reading/address_space.cpp reading/asides.cpp reading/decoding.cpp reading/failure_lines.cpp reading/lines.cpp
    reading/linux_listing.cpp reading/linux_text.cpp reading/row_log.cpp reading/windows_listing.cpp
    windows/blocks.cpp windows/capture.cpp windows/paths.cpp windows/pe_headers.cpp windows/structures.cpp
    windows/working_set.cpp)
target_include_directories(fragscope_import SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
if(FRAGSCOPE_ONLY_C_API)
    return()
endif()

find_package(pugixml REQUIRED)
fragscope_beyond_c_api(fragscope_import import.cpp listings/vmmap_xml.cpp)
target_link_libraries(fragscope_import PRIVATE pugixml::$<IF:$<BOOL:${FRAGSCOPE_STATIC}>,static,pugixml>)
