find_package(Qt6 REQUIRED COMPONENTS Test)
find_program(XVFB_RUN xvfb-run REQUIRED)

add_executable(fragscope-gui-tests
    access_test.cpp answers_test.cpp compare_test.cpp document_test.cpp faults_test.cpp files_test.cpp main.cpp
    map_test.cpp panels_test.cpp program_test.cpp tracing_test.cpp walk_through_test.cpp watching_test.cpp
    window_fixture.cpp)
target_link_libraries(fragscope-gui-tests PRIVATE fragscope_gui fragscope_test_support Qt6::Test)
add_dependencies(fragscope-gui-tests fragscope merged-mappings)

# A real window on an X server of the test's own, drawn by Mesa's software OpenGL.
function(fragscope_gui_test name filter server_options)
    add_test(NAME gui.${name} COMMAND ${XVFB_RUN} --auto-servernum
             "--server-args=-screen 0 2600x1500x24 ${server_options}"
             $<TARGET_FILE:fragscope-gui-tests> --gtest_filter=${filter})
    # One at a time, since two that start together can pick the same display number.
    set_tests_properties(gui.${name} PROPERTIES RESOURCE_LOCK display ENVIRONMENT
                         "QT_QPA_PLATFORM=xcb;LIBGL_ALWAYS_SOFTWARE=1;ASAN_OPTIONS=detect_leaks=0;${ARGN}")
endfunction()

foreach(suite Map Compare Panels Answers SplitSpace Watching Tracing TracingMerged Files Documents Program Access Faults
        WalkThrough)
    fragscope_gui_test(${suite} "${suite}.*" "" EXPECTED_RENDERER=OpenGL)
endforeach()
fragscope_gui_test(WithoutOpenGl "Map.*:Program.*" "-extension GLX"
                   EXPECTED_RENDERER=QPainter QT_XCB_GL_INTEGRATION=none)
fragscope_gui_test(WithOldOpenGl "Map.PicksAProcess*" "" EXPECTED_RENDERER=QPainter MESA_GL_VERSION_OVERRIDE=2.1)
fragscope_gui_test(AtTwiceTheScale "Map.*" "" EXPECTED_RENDERER=OpenGL QT_SCALE_FACTOR=2)
