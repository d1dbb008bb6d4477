#pragma once

#include <functional>
#include <string>
#include <vector>

namespace fragscope::demo {

/// Changes the address space, and says how in a sentence.
using Step = std::function<std::string()>;

struct Shape {
    const char* name;
    const char* summary;
    /// What --count means for this shape when it is not given; 0 if it takes none.
    std::size_t defaultCount;
    std::vector<Step> (*steps)(std::size_t count);
};

const std::vector<Shape>& shapes();

/// Those among them that are made for "trace" and "trial".
std::vector<Shape> shapesForTracing();

/// Those among them that only Linux, or only Windows, can take on.
std::vector<Shape> shapesOfThisSystem();

} // namespace fragscope::demo
