fragscope_layer(source USES model analysis scan store SOURCES source.cpp)
