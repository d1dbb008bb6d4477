// The shared fmt library would return strings from the host's heap. This compiles its few functions in here instead.

#include <fmt/format-inl.h>
