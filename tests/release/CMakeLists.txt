add_executable(fragscope-release-tests released_test.cpp survey.cpp)
target_link_libraries(fragscope-release-tests PRIVATE
    fragscope_test_support GTest::gtest_main nlohmann_json::nlohmann_json)
target_compile_definitions(fragscope-release-tests PRIVATE
    FRAGSCOPE_HAS_WINDOW=$<TARGET_EXISTS:fragscope> FRAGSCOPE_HAS_C_API=$<TARGET_EXISTS:fragscope_capi>
    FRAGSCOPE_LIBDIR="${CMAKE_INSTALL_LIBDIR}" FRAGSCOPE_NM="${CMAKE_NM}")
gtest_discover_tests(fragscope-release-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
