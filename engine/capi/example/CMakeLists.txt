cmake_minimum_required(VERSION 3.16)
project(fragscope_example LANGUAGES C)

find_package(fragscope REQUIRED)
add_executable(example example.c)
target_link_libraries(example PRIVATE fragscope::fragscope)
