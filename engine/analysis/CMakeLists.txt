fragscope_layer(analysis USES model SOURCES
    diff.cpp free_space.cpp owner_changes.cpp range_changes.cpp search.cpp summary.cpp totals.cpp)
