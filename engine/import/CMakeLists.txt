find_package(pugixml REQUIRED)

fragscope_layer(import USES model SOURCES
    import.cpp linux_capture.cpp linux_images.cpp linux_limits.cpp linux_stacks.cpp pe_headers.cpp proc_maps.cpp
    vmusage.cpp windows_blocks.cpp windows_capture.cpp windows_paths.cpp windows_structures.cpp windows_working_set.cpp
    formats/address_space.cpp formats/decoding.cpp formats/dump_memory.cpp formats/elf_core.cpp
    formats/failed_request.cpp formats/gdb_mappings.cpp formats/hs_err.cpp formats/lines.cpp
    formats/linux_listing.cpp formats/linux_text.cpp formats/maps.cpp formats/minidump.cpp
    formats/minidump_file.cpp formats/pmap.cpp formats/record.cpp formats/row_log.cpp formats/tombstone.cpp
    formats/vmmap_csv.cpp formats/vmmap_rows.cpp formats/vmmap_xml.cpp formats/windbg_address.cpp
    formats/windbg_rows.cpp formats/windows_listing.cpp)
target_include_directories(fragscope_import SYSTEM PRIVATE ${UTFCPP_INCLUDE_DIR})
target_link_libraries(fragscope_import PRIVATE pugixml::$<IF:$<BOOL:${FRAGSCOPE_STATIC}>,static,pugixml>)
