add_library(fragscope_hostile_file STATIC hostile_file.cpp tampering.cpp)
target_link_libraries(fragscope_hostile_file PUBLIC fragscope_render fragscope_report fragscope_source)

add_executable(fragscope-fault-tests
    hostile_file_test.cpp names_test.cpp surroundings_test.cpp targets_test.cpp ../support/main.cpp
    ../support/property.cpp)
fragscope_precompiled(fragscope-fault-tests test)
target_link_libraries(fragscope-fault-tests PRIVATE fragscope_remote
    fragscope_hostile_file fragscope_test_support nlohmann_json::nlohmann_json rapidcheck)
gtest_discover_tests(fragscope-fault-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
