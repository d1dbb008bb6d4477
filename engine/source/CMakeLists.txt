fragscope_layer(source USES model analysis import monitor scan store SOURCES file_source.cpp recording.cpp source.cpp
    trace_player.cpp)
