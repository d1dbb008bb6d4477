add_executable(fragscope-trace-tests
    calls_test.cpp coding_test.cpp failures_test.cpp heap_test.cpp join_test.cpp lifetime_test.cpp names_test.cpp
    replay_test.cpp ring_test.cpp traced_run.cpp trial_test.cpp unruly_test.cpp ../support/main.cpp
    ../support/property.cpp)
target_link_libraries(fragscope-trace-tests PRIVATE fragscope_test_support fragscope_source fragscope_trace
                      nlohmann_json::nlohmann_json)
fragscope_windows_file(fragscope-trace-tests "The tests of tracing" STANDALONE)
if(WIN32)
    target_sources(fragscope-trace-tests PRIVATE calls_windows.cpp)
else()
    target_sources(fragscope-trace-tests PRIVATE debug_files_test.cpp linux_join_test.cpp linux_test.cpp profile_test.cpp)
    target_compile_definitions(fragscope-trace-tests PRIVATE FRAGSCOPE_HOOK="$<TARGET_FILE:fragscope-hook64>")
    target_link_libraries(fragscope-trace-tests PRIVATE rapidcheck)
endif()
fragscope_precompiled(fragscope-trace-tests test)
gtest_discover_tests(fragscope-trace-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
