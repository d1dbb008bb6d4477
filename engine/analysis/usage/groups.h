#pragma once

#include "engine/model/capture.h"

#include <map>

namespace fragscope {

/// The used regions of each ownerGroup(), in one capture or several.
class OwnerIndex {
public:
    void add(const Capture& capture);
    std::vector<Range> rangesOf(std::string_view owner) const;

private:
    std::map<std::string, std::vector<Range>, std::less<>> ranges_;
};

/// The ranges that a row of the summary stands for.
std::vector<Range> rangesOfType(const Capture& capture, Type type);

} // namespace fragscope
