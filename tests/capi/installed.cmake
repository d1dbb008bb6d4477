# Installs the C API under WORK, moves the tree, and builds and runs the example against it in the two usual ways.
function(run)
    execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
    set(output "${output}" PARENT_SCOPE)
endfunction()

function(run_example program)
    run(${CMAKE_COMMAND} -E env LD_LIBRARY_PATH=${prefix}/${LIBDIR} WINEPATH=${prefix} ${EMULATOR} ${program}${SUFFIX})
    if(NOT output MATCHES "paged in 10[0-9][0-9] KiB of private memory")
        message(FATAL_ERROR "The example said: ${output}")
    endif()
endfunction()

set(prefix ${WORK}/moved)
file(REMOVE_RECURSE ${WORK})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/installed)
file(RENAME ${WORK}/installed ${prefix})
set(example ${prefix}/${DOCDIR}/example)
set(strict -std=c99 -Wall -Wextra -Wpedantic -Werror)

run(${CMAKE_COMMAND} -S ${example} -B ${WORK}/by-cmake -G ${GENERATOR} -DCMAKE_TOOLCHAIN_FILE=${TOOLCHAIN}
    -DFRAGSCOPE_MINGW=${MINGW} -DCMAKE_C_FLAGS=${WIDTH} -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=BOTH)
run(${CMAKE_COMMAND} --build ${WORK}/by-cmake)
run_example(${WORK}/by-cmake/example)

run(${CMAKE_COMMAND} -E env PKG_CONFIG_PATH=${prefix}/${LIBDIR}/pkgconfig pkg-config --cflags --libs fragscope)
separate_arguments(flags UNIX_COMMAND "${output}")
run(${COMPILER} -x c ${WIDTH} ${strict} -static-libgcc ${example}/example.c ${flags}
    -o ${WORK}/by-pkg-config${SUFFIX})
run_example(${WORK}/by-pkg-config)
