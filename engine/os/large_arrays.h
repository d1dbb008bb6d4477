#pragma once

#include <cstddef>

namespace fragscope {

/// Says that fresh memory is about to be filled from end to end. If it is megabytes, Linux then provides it in one
/// step, which takes a fraction of the time of its page faults.
void expectToFill(void* start, std::size_t size);

} // namespace fragscope
