if(FRAGSCOPE_ONLY_C_API)
    add_executable(narrow-host narrow_host.cpp)
    target_link_libraries(narrow-host PRIVATE fragscope_capi)
    fragscope_windows_file(narrow-host "A 32-bit user of the C API" STANDALONE)
    add_test(NAME CApi.MeasuresAFullAddressSpace COMMAND narrow-host ${PROJECT_BINARY_DIR}/narrow-host.fragscope)
else()
    # A program of its own, so that the library is loaded as a user's program would load it.
    add_executable(fragscope-capi-tests capi_test.cpp host_${fragscope_os}.cpp)
    target_link_libraries(fragscope-capi-tests PRIVATE
        fragscope_capi fragscope_test_support GTest::gtest_main nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
    fragscope_windows_file(fragscope-capi-tests "The tests of the C API" STANDALONE)
    if(WIN32)
        # Windows looks for a DLL beside the program.
        set_target_properties(fragscope-capi-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${product_dir})
    endif()
    gtest_discover_tests(fragscope-capi-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endif()

# It uses pkg-config, and GCC's options.
if(NOT MSVC)
    add_test(NAME CApi.TheExampleBuildsAgainstTheInstalledCopy COMMAND ${CMAKE_COMMAND}
             -DBUILD=${PROJECT_BINARY_DIR}/engine/capi -DWORK=${CMAKE_CURRENT_BINARY_DIR}/installed-copy
             -DLIBDIR=${CMAKE_INSTALL_LIBDIR} -DDOCDIR=${CMAKE_INSTALL_DOCDIR} -DGENERATOR=${CMAKE_GENERATOR}
             -DTOOLCHAIN=${CMAKE_TOOLCHAIN_FILE} -DCOMPILER=${CMAKE_CXX_COMPILER} -DSUFFIX=${CMAKE_EXECUTABLE_SUFFIX}
             -DMINGW=${FRAGSCOPE_MINGW} -DWIDTH=${CMAKE_C_FLAGS}
             -DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR} -P ${CMAKE_CURRENT_SOURCE_DIR}/installed.cmake)
endif()

if(NOT WIN32)
    add_test(NAME CApi.BringsNoOtherLibraryIntoItsHost COMMAND ${CMAKE_READELF} --dynamic $<TARGET_FILE:fragscope_capi>)
    set_tests_properties(CApi.BringsNoOtherLibraryIntoItsHost PROPERTIES
        PASS_REGULAR_EXPRESSION libsqlite3 FAIL_REGULAR_EXPRESSION "libdw;libpugixml;libstdc")
endif()
