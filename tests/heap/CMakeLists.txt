add_library(fragscope_heap_support STATIC heap_image.cpp made_windows_heaps.cpp runtimes.cpp shaped_heap.cpp)
fragscope_precompiled(fragscope_heap_support test)
target_link_libraries(fragscope_heap_support PUBLIC fragscope_test_support fragscope_report)

add_executable(fragscope-heap-tests
    commands_test.cpp dumps_test.cpp findings_test.cpp glibc_test.cpp hostile_heap_test.cpp hotspot_test.cpp
    jemalloc_test.cpp kinds_test.cpp nt_test.cpp python_test.cpp reading_test.cpp recognised_test.cpp
    ../support/main.cpp ../support/property.cpp)
fragscope_precompiled(fragscope-heap-tests test)
target_link_libraries(fragscope-heap-tests PRIVATE
    fragscope_heap_support fragscope_made_dumps nlohmann_json::nlohmann_json rapidcheck)
gtest_discover_tests(fragscope-heap-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
