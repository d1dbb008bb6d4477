fragscope_layer(model SOURCES
    capture.cpp capture_builder.cpp counters.cpp naming.cpp os.cpp page_set.cpp protection.cpp region.cpp trace.cpp)
