if(WIN32)
    fragscope_layer(scan USES model import SOURCES
        windows/machine.cpp windows/mapped_files.cpp windows/process_access.cpp windows/process_facts.cpp
        windows/process_list.cpp windows/scan.cpp windows/system.cpp windows/working_set_calls.cpp)
    target_link_libraries(fragscope_scan PRIVATE ntdll psapi version)
else()
    fragscope_layer(scan USES model import SOURCES
        linux/file_descriptor.cpp linux/huge_pages.cpp linux/machine.cpp linux/mapped_files.cpp linux/page_map.cpp
        linux/proc_dir.cpp linux/process_facts.cpp linux/process_list.cpp linux/scan.cpp linux/target_limits.cpp
        linux/thread_clues.cpp)
endif()
