#pragma once

#include <stdexcept>

namespace fragscope {

/// The tables hold something that no writer puts there.
class Damage : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace fragscope
