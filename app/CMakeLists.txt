find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(cli)
add_subdirectory(demo)
if(FRAGSCOPE_GUI)
    add_subdirectory(gui)
endif()
