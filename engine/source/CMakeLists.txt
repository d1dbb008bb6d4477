fragscope_layer(source USES os model analysis import scan store SOURCES
    file_source.cpp recording.cpp source.cpp trace_player.cpp)
