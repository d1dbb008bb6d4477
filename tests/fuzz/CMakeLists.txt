if(NOT FRAGSCOPE_SANITIZERS MATCHES fuzzer)
    # Not built, but the lint needs to know how they would be.
    add_library(fragscope_fuzz_sources OBJECT EXCLUDE_FROM_ALL import_fuzzer.cpp write_seeds.cpp)
    target_link_libraries(fragscope_fuzz_sources PRIVATE fragscope_import)
    target_compile_definitions(fragscope_fuzz_sources PRIVATE FRAGSCOPE_FORMAT="any")
    return()
endif()

add_executable(write-seeds write_seeds.cpp)
target_link_libraries(write-seeds PRIVATE fragscope_made_dumps)
add_custom_target(fuzzers DEPENDS write-seeds)

# "any" also covers the telling of one format from another.
foreach(format any elf-core gdb-mappings hs-err maps minidump pmap tombstone vmmap-csv vmmap-xml windbg-address)
    add_executable(fuzz-${format} import_fuzzer.cpp)
    target_compile_definitions(fuzz-${format} PRIVATE FRAGSCOPE_FORMAT="${format}")
    target_link_libraries(fuzz-${format} PRIVATE fragscope_import)
    target_link_options(fuzz-${format} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz-${format})
endforeach()
