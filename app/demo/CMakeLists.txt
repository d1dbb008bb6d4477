find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

# It only parses the options, and optimising that parser would take longer than compiling the rest.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS ${unoptimised})

# The program, and the library that one of its shapes loads from beside it or from the installed place.
function(fragscope_demo suffix)
    set(program fragscope-demo${suffix})
    set(plugin fragscope-demo-plugin${suffix})
    add_library(${plugin} MODULE plugin.cpp)
    set_target_properties(${plugin} PROPERTIES PREFIX lib LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    fragscope_windows_file(${plugin} "The fragscope demo's library" STANDALONE)

    add_executable(${program} main.cpp shapes.cpp shapes_${fragscope_os}.cpp shapes_heap.cpp
                   shapes_traced.cpp steps.cpp system_${fragscope_os}.cpp)
    # Lines and frames for a trace to show. On Windows they must be in a PDB.
    target_compile_options(${program} PRIVATE ${with_lines} ${with_frames})
    target_link_options(${program} PRIVATE ${with_debug_file})
    if(MINGW)
        set_target_properties(${program} PROPERTIES CXX_COMPILER_LAUNCHER "${as_clang}" CXX_LINKER_LAUNCHER "${as_clang}")
        target_compile_options(${program} PRIVATE -g -gcodeview)
        # The program names its PDB without a folder, so that it is looked for beside the program.
        target_link_options(${program} PRIVATE LINKER:--pdb=,-Xlink=-pdbaltpath:${program}.pdb)
    endif()
    target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_definitions(${program} PRIVATE FRAGSCOPE_DEMO_PLUGIN="$<TARGET_FILE_NAME:${plugin}>")
    target_link_libraries(${program} PRIVATE CLI11::CLI11 Threads::Threads ${CMAKE_DL_LIBS})
    fragscope_windows_file(${program} "fragscope demo" STANDALONE)
    add_dependencies(${program} ${plugin})
    # Not as a target, which the packages would strip.
    install(PROGRAMS $<TARGET_FILE:${program}> TYPE BIN)

    if(WIN32)
        # As old DLLs do, it asks for a fixed place in the middle of a 32-bit space.
        target_link_options(${plugin} PRIVATE ${at_fixed_address}0x50000000)
        install(TARGETS ${plugin} DESTINATION .)
        install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${program}.pdb TYPE BIN)
    else()
        set_target_properties(${program} PROPERTIES BUILD_RPATH "$ORIGIN;$ORIGIN/../${CMAKE_INSTALL_LIBDIR}/fragscope")
        install(TARGETS ${plugin} DESTINATION ${CMAKE_INSTALL_LIBDIR}/fragscope)
    endif()
    foreach(target ${program} ${plugin})
        target_compile_options(${target} PRIVATE ${ARGN})
        target_link_options(${target} PRIVATE ${ARGN})
    endforeach()
endfunction()

if(only_32_bit_programs)
    fragscope_demo(32)
    target_link_options(fragscope-demo32 PRIVATE ${large_address_aware})
    # Without that flag, and so held to 2 GiB.
    fragscope_demo(32-small)
else()
    fragscope_demo("")
    if(FRAGSCOPE_HAS_32_BIT AND NOT WIN32)
        fragscope_demo(32 -m32)
    endif()
endif()
