fragscope_layer(import USES model SOURCES
    linux_capture.cpp linux_images.cpp linux_limits.cpp linux_stacks.cpp pe_headers.cpp proc_maps.cpp
    windows_blocks.cpp windows_capture.cpp windows_paths.cpp windows_structures.cpp windows_working_set.cpp)
