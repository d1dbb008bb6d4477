fragscope_layer(source USES model analysis import scan store SOURCES file_source.cpp source.cpp)
