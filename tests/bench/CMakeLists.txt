find_package(benchmark REQUIRED)

add_executable(fragscope-bench frame_bench.cpp main.cpp record_bench.cpp scan_bench.cpp)
target_link_libraries(fragscope-bench PRIVATE
    fragscope_gui fragscope_test_support benchmark::benchmark Qt6::OpenGLWidgets)
