if(NOT FRAGSCOPE_SANITIZERS MATCHES fuzzer)
    # Not built, but the lint needs to know how they would be.
    add_library(fragscope_fuzz_sources OBJECT EXCLUDE_FROM_ALL
        capture_file_fuzzer.cpp datagram_fuzzer.cpp heap_fuzzer.cpp import_fuzzer.cpp usage_log_fuzzer.cpp
        write_seeds.cpp)
    target_link_libraries(fragscope_fuzz_sources PRIVATE fragscope_test_support)
    target_compile_definitions(fragscope_fuzz_sources PRIVATE FRAGSCOPE_FORMAT="any")
    return()
endif()

add_executable(write-seeds write_seeds.cpp)
target_link_libraries(write-seeds PRIVATE fragscope_made_dumps fragscope_monitor)
add_custom_target(fuzzers DEPENDS write-seeds)

function(fragscope_fuzzer format source)
    add_executable(fuzz-${format} ${source})
    target_compile_definitions(fuzz-${format} PRIVATE FRAGSCOPE_FORMAT="${format}")
    target_link_libraries(fuzz-${format} PRIVATE ${ARGN})
    target_link_options(fuzz-${format} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz-${format})
endfunction()

# "any" also covers the telling of one format from another.
foreach(format any elf-core gdb-mappings hs-err jvm-nmt macos-vmmap maps minidump pmap sanitizer-map tombstone
               vmmap-csv vmmap-xml windbg-address windbg-summary)
    fragscope_fuzzer(${format} import_fuzzer.cpp fragscope_import)
endforeach()
fragscope_fuzzer(capture-file capture_file_fuzzer.cpp fragscope_hostile_file fragscope_test_support)
fragscope_fuzzer(datagram datagram_fuzzer.cpp fragscope_monitor fragscope_report)
fragscope_fuzzer(glibc-heap heap_fuzzer.cpp fragscope_heap_support)
add_dependencies(fuzz-glibc-heap heap-shapes64 heap-shapes32)
fragscope_fuzzer(other-heaps heap_fuzzer.cpp fragscope_heap_support)
fragscope_fuzzer(vmusage usage_log_fuzzer.cpp fragscope_import fragscope_monitor fragscope_report)
