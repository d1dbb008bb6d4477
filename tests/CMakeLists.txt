find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)

find_package(Threads REQUIRED)
include(GoogleTest)

set(product_dir ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin${flat_folder})

add_subdirectory(targets)
if(NOT WIN32)
    # A program finds the hooks from where it is, and the window's tests are a program.
    file(CREATE_LINK ../lib ${CMAKE_CURRENT_BINARY_DIR}/lib SYMBOLIC)
endif()

# The tests check and do not measure, and optimising them would double the time of a build.
if(NOT FRAGSCOPE_SANITIZERS MATCHES fuzzer)
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:${unoptimised}>)
endif()

fragscope_precompile(test LIBRARIES GTest::gmock HEADERS gmock/gmock.h)

add_library(fragscope_test_support STATIC
    support/captures.cpp support/child_process_${fragscope_os}.cpp support/layouts.cpp support/scratch.cpp
    support/target.cpp)
fragscope_precompiled(fragscope_test_support test)
target_link_libraries(fragscope_test_support PUBLIC fragscope_source GTest::gmock)
target_compile_definitions(fragscope_test_support PUBLIC
    FRAGSCOPE_PRODUCT_DIR="${product_dir}" FRAGSCOPE_TARGET_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
    FRAGSCOPE_PROGRAM_SUFFIX="${CMAKE_EXECUTABLE_SUFFIX}" FRAGSCOPE_LIBRARY_SUFFIX="${CMAKE_SHARED_MODULE_SUFFIX}"
    FRAGSCOPE_TEST_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}" FRAGSCOPE_HAS_32_BIT=$<BOOL:${FRAGSCOPE_HAS_32_BIT}>)

add_executable(fragscope-tests
    support/generators.cpp support/main.cpp support/property.cpp
    analysis/diff_test.cpp analysis/findings_test.cpp analysis/fit_test.cpp analysis/names_test.cpp
    analysis/page_diff_test.cpp analysis/parts_test.cpp analysis/process_tree_test.cpp analysis/search_test.cpp
    analysis/summary_test.cpp
    base/compiler_test.cpp base/text_test.cpp base/units_test.cpp
    cli/answers_test.cpp cli/cli_test.cpp cli/doctor_test.cpp
    demo/cases_test.cpp demo/demo_test.cpp
    import/linux_capture_test.cpp import/proc_maps_test.cpp import/windows_capture_test.cpp
    memory/contents_test.cpp memory/process_memory_test.cpp
    model/capture_test.cpp
    query/query_test.cpp
    render/cells_test.cpp render/memory_view_test.cpp render/palette_test.cpp render/projection_test.cpp
    render/residency_test.cpp
    report/report_test.cpp
    scan/build_id_test.cpp scan/working_set_test.cpp
    store/bad_file_test.cpp store/round_trip_test.cpp)
target_link_libraries(fragscope-tests PRIVATE
    fragscope_test_support fragscope_doctor fragscope_query fragscope_render nlohmann_json::nlohmann_json)
fragscope_precompiled(fragscope-tests test)
fragscope_windows_file(fragscope-tests "The tests" STANDALONE)
if(WIN32)
    target_sources(fragscope-tests PRIVATE
        windows/files_test.cpp windows/fit_test.cpp windows/heap_test.cpp windows/scan_test.cpp)
else()
    target_sources(fragscope-tests PRIVATE
        cli/manual_test.cpp report/page_test.cpp
        scan/linux_fit_test.cpp scan/linux_layout_test.cpp scan/linux_lifetime_test.cpp
        scan/linux_pages_test.cpp scan/read_ahead_test.cpp scan/runtimes_test.cpp)
    find_package(rapidcheck REQUIRED)
    target_link_libraries(fragscope-tests PRIVATE rapidcheck)
endif()
gtest_discover_tests(fragscope-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

if(TARGET fragscope_capi)
    add_subdirectory(capi)
endif()

add_subdirectory(import)
add_subdirectory(monitor)
add_subdirectory(trace)
if(NOT WIN32)
    add_subdirectory(faults)
    add_subdirectory(heap)
    add_subdirectory(resident)
    add_subdirectory(fuzz)
    add_subdirectory(release)
endif()

get_property(layers GLOBAL PROPERTY FRAGSCOPE_LAYERS)
foreach(allowed IN LISTS layers)
    string(REGEX MATCH "^[^|]+" folder ${allowed})
    add_test(NAME layering.${folder} COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/${folder}
             "-DALLOWED=${allowed}" -P ${CMAKE_CURRENT_SOURCE_DIR}/layering.cmake)
endforeach()

add_test(NAME portability COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
         -P ${CMAKE_CURRENT_SOURCE_DIR}/portability.cmake)

if(FRAGSCOPE_GUI AND NOT WIN32)
    add_subdirectory(gui)
    if(FRAGSCOPE_BENCHMARKS)
        add_subdirectory(bench)
    endif()
endif()
