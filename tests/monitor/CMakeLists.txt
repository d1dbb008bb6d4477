add_executable(fragscope-monitor-tests
    datagram_test.cpp export_test.cpp growth_test.cpp output_test.cpp record_test.cpp recording_test.cpp
    ../support/main.cpp ../support/property.cpp)
target_link_libraries(fragscope-monitor-tests PRIVATE
    fragscope_monitor fragscope_report fragscope_source fragscope_test_support nlohmann_json::nlohmann_json)
fragscope_windows_file(fragscope-monitor-tests "The tests of recording" STANDALONE)
if(NOT WIN32)
    target_sources(fragscope-monitor-tests PRIVATE linux_output_test.cpp linux_record_test.cpp servers_test.cpp)
    target_compile_definitions(fragscope-monitor-tests PRIVATE FRAGSCOPE_SERVERS_DIR="${PROJECT_SOURCE_DIR}/build/servers")
    target_link_libraries(fragscope-monitor-tests PRIVATE rapidcheck)
endif()
fragscope_precompiled(fragscope-monitor-tests test)
gtest_discover_tests(fragscope-monitor-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
