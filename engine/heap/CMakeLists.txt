fragscope_layer(heap USES model memory symbols SOURCES
    allocator_reading.cpp heap_reader.cpp heap_target.cpp kind_namer.cpp leaks.cpp page_runs.cpp passes.cpp runtimes.cpp
    tally.cpp
    glibc/arenas.cpp glibc/chunk_walk.cpp glibc/fast_bins.cpp glibc/glibc_reader.cpp glibc/loose_memory.cpp
    glibc/main_arena.cpp glibc/thread_caches.cpp
    hotspot/hotspot_reader.cpp hotspot/java_heap.cpp hotspot/vm.cpp
    jemalloc/extents.cpp jemalloc/jemalloc_reader.cpp
    nt/block_walk.cpp nt/heaps.cpp nt/nt_reader.cpp nt/segment_heap.cpp
    python/arena_table.cpp python/object_namer.cpp python/python_reader.cpp)
