fragscope_layer(memory USES os model SOURCES
    dump_memory.cpp process_memory.cpp
    ${fragscope_os}/live_memory.cpp)
