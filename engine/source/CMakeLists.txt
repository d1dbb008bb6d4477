fragscope_layer(source USES model analysis scan store SOURCES file_source.cpp source.cpp)
