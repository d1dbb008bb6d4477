fragscope_layer(heap USES model memory symbols SOURCES
    heap_reader.cpp heap_target.cpp kind_namer.cpp leaks.cpp page_runs.cpp passes.cpp tally.cpp
    glibc/arenas.cpp glibc/chunk_walk.cpp glibc/fast_bins.cpp glibc/glibc_reader.cpp glibc/loose_memory.cpp
    glibc/main_arena.cpp glibc/thread_caches.cpp)
