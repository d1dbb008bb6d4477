fragscope_layer(memory USES os model SOURCES
    dump_memory.cpp memory_views.cpp module_files.cpp process_memory.cpp
    ${fragscope_os}/live_memory.cpp)
if(NOT WIN32)
    target_sources(fragscope_memory PRIVATE linux/resident_memory.cpp)
endif()
