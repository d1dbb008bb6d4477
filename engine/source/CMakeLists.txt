fragscope_layer(source USES os model analysis import scan store SOURCES
    choice.cpp file_source.cpp source.cpp)
