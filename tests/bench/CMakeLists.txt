find_package(benchmark REQUIRED)

add_executable(pairs pairs.cpp)
target_compile_options(pairs PRIVATE -O2 -g1 -fno-optimize-sibling-calls)

add_executable(fragscope-bench
    frame_bench.cpp heap_bench.cpp main.cpp record_bench.cpp scan_bench.cpp size_bench.cpp trace_bench.cpp
    window_bench.cpp)
target_link_libraries(fragscope-bench PRIVATE
    fragscope_gui fragscope_heap_support benchmark::benchmark nlohmann_json::nlohmann_json Qt6::OpenGLWidgets)
add_dependencies(fragscope-bench fragscope fragscope-cli heap-shapes64 pairs)
