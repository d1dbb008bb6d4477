# Real programs for the tests to scan.
add_custom_target(fragscope_test_targets)

function(fragscope_test_target bits)
    add_executable(target${bits} linux_target.cpp)
    target_link_libraries(target${bits} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
    add_library(known${bits} MODULE known_library.cpp)
    foreach(target target${bits} known${bits})
        target_compile_options(${target} PRIVATE ${ARGN})
        target_link_options(${target} PRIVATE ${ARGN})
        add_dependencies(fragscope_test_targets ${target})
    endforeach()
endfunction()

fragscope_test_target(64)
if(FRAGSCOPE_HAS_32_BIT)
    fragscope_test_target(32 -m32)
    add_dependencies(fragscope_test_targets fragscope-demo32)
endif()
