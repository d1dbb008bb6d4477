#pragma once

#include <functional>
#include <string>
#include <vector>

namespace fragscope::demo {

/// Changes the address space, and returns a sentence that describes the change.
using Step = std::function<std::string()>;

struct Shape {
    const char* name;
    const char* summary;
    /// The default of --count for this shape, or 0 if the shape takes no count.
    std::size_t defaultCount;
    std::vector<Step> (*steps)(std::size_t count);
};

const std::vector<Shape>& shapes();

/// The subset of shapes() that is meant for "heap".
std::vector<Shape> shapesOfTheHeap();
std::vector<Step> heapHoles(std::size_t count);

/// The subset of shapes() that is meant for "trace" and "trial".
std::vector<Shape> shapesForTracing();

/// The subset of shapes() that works only on Linux, or only on Windows.
std::vector<Shape> shapesOfThisSystem();

} // namespace fragscope::demo
