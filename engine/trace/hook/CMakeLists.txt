# The library inside the target, at one width. It uses no C++ runtime and shows the target only the names that it
# replaces. It is optimised in every build.
function(fragscope_hook bits)
    set(hook fragscope-hook${bits})
    add_library(${hook} SHARED channel.cpp events.cpp stacks.cpp ${fragscope_os}/system.cpp)
    target_include_directories(${hook} PRIVATE ${PROJECT_SOURCE_DIR} PUBLIC include)
    target_compile_options(${hook} PRIVATE ${ARGN} ${optimised})
    if(WIN32)
        target_sources(${hook} PRIVATE windows/calls.cpp windows/exports.def windows/heaps.cpp windows/imports.cpp)
        # 32-bit Windows finds callers by frame pointers alone.
        target_compile_options(${hook} PRIVATE ${with_frames})
        set_target_properties(${hook} PROPERTIES PREFIX "" ARCHIVE_OUTPUT_DIRECTORY ${FRAGSCOPE_OUTPUT_DIR}/lib)
        fragscope_windows_file(${hook} "fragscope's hook" STANDALONE)
        add_executable(fragscope-launcher${bits} windows/launcher.cpp)
        fragscope_windows_file(fragscope-launcher${bits} "Loads fragscope's hook" STANDALONE)
        # The target may have another version of Visual C++'s runtime, or none.
        set_target_properties(${hook} fragscope-launcher${bits} PROPERTIES MSVC_RUNTIME_LIBRARY MultiThreaded)
        add_dependencies(${hook} fragscope-launcher${bits})
        install(TARGETS ${hook} fragscope-launcher${bits})
    else()
        target_sources(${hook} PRIVATE
            linux/attachment.cpp linux/glibc_heap.cpp linux/heap_calls.cpp linux/hooked_call.cpp linux/launch.cpp
            linux/lifetime.cpp linux/mapping_calls.cpp linux/modules.cpp linux/originals.cpp linux/patches.cpp
            linux/process_calls.cpp linux/thread_calls.cpp linux/trimmer.cpp linux/unwind.cpp)
        target_compile_options(${hook} PRIVATE -ftls-model=initial-exec -fno-semantic-interposition -fno-builtin-malloc
                               -flto -U_FORTIFY_SOURCE)
        # The loader stops a program whose preloaded library asks for a newer glibc. Linking with an empty library of
        # the same name leaves the versions out. The tests check that glibc 2.17 has every name that the hook imports.
        file(CONFIGURE OUTPUT empty-libc.cpp CONTENT "")
        add_library(empty-libc${bits} SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty-libc.cpp)
        target_compile_options(empty-libc${bits} PRIVATE ${ARGN})
        target_link_options(empty-libc${bits} PRIVATE ${ARGN} -nostdlib LINKER:-soname,libc.so.6)
        set_target_properties(empty-libc${bits} PROPERTIES NO_SONAME ON LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
        add_dependencies(${hook} empty-libc${bits})
        # The start files would bring 32-bit helpers that have no unwind tables, in which an exception would be fatal.
        target_link_options(${hook} PRIVATE ${ARGN} -flto=auto -nostdlib
            LINKER:-Bsymbolic-functions,-z,now,-z,nodelete,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/linux/exports.map
            LINKER:--no-as-needed,$<TARGET_FILE:empty-libc${bits}>,--as-needed)
        target_link_libraries(${hook} PRIVATE gcc_eh gcc)
        # The same place from the programs, in the build as when installed.
        set(folder ${CMAKE_INSTALL_LIBDIR}/fragscope/${bits})
        set_target_properties(${hook} PROPERTIES OUTPUT_NAME fragscope-hook
                              LIBRARY_OUTPUT_DIRECTORY ${FRAGSCOPE_OUTPUT_DIR}/${folder})
        install(TARGETS ${hook} DESTINATION ${folder})
    endif()
    set_property(GLOBAL APPEND PROPERTY FRAGSCOPE_HOOKS ${hook})
endfunction()

math(EXPR own_bits "${CMAKE_SIZEOF_VOID_P} * 8")
fragscope_hook(${own_bits})
if(FRAGSCOPE_HAS_32_BIT AND own_bits EQUAL 64 AND NOT WIN32)
    fragscope_hook(32 -m32)
endif()
install(DIRECTORY include/fragscope TYPE INCLUDE)
