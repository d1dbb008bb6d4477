fragscope_layer(import USES model SOURCES
    linux_capture.cpp linux_images.cpp linux_limits.cpp linux_stacks.cpp proc_maps.cpp)
