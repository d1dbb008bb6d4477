fragscope_layer(os SOURCES
    command_words.cpp files.cpp streams.cpp
    ${fragscope_os}/file_system.cpp ${fragscope_os}/large_arrays.cpp ${fragscope_os}/program.cpp
    ${fragscope_os}/subprocess.cpp)
if(WIN32)
    target_sources(fragscope_os PRIVATE windows/system.cpp)
else()
    target_sources(fragscope_os PRIVATE linux/environment.cpp linux/file_descriptor.cpp linux/proc_dir.cpp
        linux/read_ahead.cpp)
endif()
if(FRAGSCOPE_STATIC)
    target_compile_definitions(fragscope_os PRIVATE FRAGSCOPE_STATIC)
    target_link_options(fragscope_os INTERFACE -static)
endif()
