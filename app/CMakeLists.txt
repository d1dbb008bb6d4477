find_package(CLI11 REQUIRED)

add_subdirectory(cli)
if(NOT FRAGSCOPE_STATIC)
    add_subdirectory(demo)
endif()
if(FRAGSCOPE_GUI)
    add_subdirectory(gui)
endif()
