fragscope_layer(memory USES os SOURCES
    dump_memory.cpp process_memory.cpp
    ${fragscope_os}/live_memory.cpp)
