# Read by ctest. It adds a test for each suite of `program`: a real window on an X server of the test's own, drawn by
# Mesa's software OpenGL.
function(fragscope_gui_test name filter server_options)
    add_test(gui.${name} ${xvfb_run} --auto-servernum "--server-args=-screen 0 2600x1500x24 ${server_options}"
             ${program} --gtest_filter=${filter})
    # One at a time, since two that start together can pick the same display number.
    set_tests_properties(gui.${name} PROPERTIES RESOURCE_LOCK display ENVIRONMENT
                         "QT_QPA_PLATFORM=xcb;LIBGL_ALWAYS_SOFTWARE=1;ASAN_OPTIONS=detect_leaks=0;${ARGN}")
endfunction()

execute_process(COMMAND ${program} --gtest_list_tests OUTPUT_VARIABLE listing)
string(REGEX MATCHALL "(^|\n)[A-Za-z0-9_/]+\\." suites "${listing}")
if(NOT suites)
    add_test(gui.NOT_BUILT gui.NOT_BUILT)
endif()
foreach(suite IN LISTS suites)
    string(REGEX REPLACE "[\n.]" "" suite ${suite})
    fragscope_gui_test(${suite} "${suite}.*" "" EXPECTED_RENDERER=OpenGL)
endforeach()

fragscope_gui_test(WithoutOpenGl "Map.*:Program.*" "-extension GLX"
                   EXPECTED_RENDERER=QPainter QT_XCB_GL_INTEGRATION=none)
fragscope_gui_test(WithOldOpenGl "Map.PicksAProcess*" "" EXPECTED_RENDERER=QPainter MESA_GL_VERSION_OVERRIDE=2.1)
fragscope_gui_test(AtTwiceTheScale "Map.*" "" EXPECTED_RENDERER=OpenGL QT_SCALE_FACTOR=2)
