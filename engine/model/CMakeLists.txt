fragscope_layer(model USES os SOURCES
    block_table.cpp capture.cpp capture_builder.cpp counters.cpp heap.cpp memory_facts.cpp naming.cpp os.cpp
    page_set.cpp protection.cpp region.cpp trace.cpp)
