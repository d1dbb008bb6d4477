fragscope_layer(monitor USES os model analysis scan store remote SOURCES
    collector.cpp metrics.cpp recorder.cpp)
