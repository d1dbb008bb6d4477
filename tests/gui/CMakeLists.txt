find_package(Qt6 REQUIRED COMPONENTS Test)
find_program(XVFB_RUN xvfb-run)
if(NOT XVFB_RUN)
    message(WARNING "The window's tests are left out: they need xvfb-run, which conda-forge does not have.")
    return()
endif()

add_executable(fragscope-gui-tests
    access_test.cpp answers_test.cpp compare_test.cpp document_test.cpp faults_test.cpp files_test.cpp
    habits_test.cpp heap_test.cpp
    main.cpp map_test.cpp memory_test.cpp panels_test.cpp program_test.cpp tracing_test.cpp walk_through_test.cpp
    watching_test.cpp window_fixture.cpp ../targets/deny_memory.cpp)
set_source_files_properties(../targets/deny_memory.cpp PROPERTIES
    COMPILE_DEFINITIONS FRAGSCOPE_DENIES_AT_START=0 SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(fragscope-gui-tests PRIVATE fragscope_doctor fragscope_gui fragscope_test_support Qt6::Test
                      nlohmann_json::nlohmann_json)
fragscope_precompile(window_test LIBRARIES GTest::gmock Qt6::Test Qt6::Widgets HEADERS gmock/gmock.h QTest QWidget)
target_compile_definitions(fragscope_window_test_headers PRIVATE QT_NO_KEYWORDS)
fragscope_precompiled(fragscope-gui-tests window_test)
add_dependencies(fragscope-gui-tests fragscope fragscope-cli memory-shapes merged-mappings)
# The window looks for the collector beside itself.
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK ${product_dir}/fragscope-cli ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/fragscope-cli SYMBOLIC)

# ctest asks the program for its suites.
file(GENERATE OUTPUT suites.cmake CONTENT "set(xvfb_run [[${XVFB_RUN}]])
set(program [[$<TARGET_FILE:fragscope-gui-tests>]])
include([[${CMAKE_CURRENT_SOURCE_DIR}/discover.cmake]])")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/suites.cmake)
