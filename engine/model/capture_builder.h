#pragma once

#include "engine/model/capture.h"
#include "engine/model/result.h"

#include <unordered_map>

namespace fragscope {

/// The one way to make a Capture, and so the one place that checks its invariants.
class CaptureBuilder {
public:
    explicit CaptureBuilder(CaptureInfo info);

    StringId intern(std::string_view text);
    void reserve(std::size_t regions, Detail detail);

    /// Regions come in address order. The space between them becomes free regions.
    void add(const Region& region, const Counters& counters = {});
    /// Modules come in address order.
    void add(const Module& module);

    /// Fails, naming the first fault, if anything overlapped, was empty or lay outside the address space.
    Result<CapturePtr> finish() &&;

private:
    bool accepts(std::string_view what, Range range, Address previousEnd);
    void freeUpTo(Address address);
    Address end() const;

    Capture capture_;
    std::unordered_map<std::string, StringId> ids_;
    std::string fault_;
};

} // namespace fragscope
