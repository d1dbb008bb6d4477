fragscope_layer(memory USES os model SOURCES
    dump_memory.cpp memory_views.cpp module_files.cpp process_memory.cpp
    ${fragscope_os}/live_memory.cpp ${fragscope_os}/resident_memory.cpp)
