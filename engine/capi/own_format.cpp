// Compiles fmt's few functions into this library. The shared fmt library would return strings from the host's heap.

#include <fmt/format-inl.h>
