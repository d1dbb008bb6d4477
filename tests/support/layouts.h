#pragma once

#include "engine/model/capture_builder.h"
#include "tests/support/captures.h"

namespace fragscope::test {

CaptureInfo linux64();
/// With the flag, 4 GiB; without, 2 GiB.
CaptureInfo windows32(bool largeAddressAware);

/// A line of maps for anonymous memory with no name.
std::string anonymous(Address start, Bytes size, std::string_view protection = "rw-");

/// A Windows address space, laid out by hand in address order.
class WindowsLayout {
public:
    explicit WindowsLayout(CaptureInfo info) : builder_(std::move(info)) {}

    /// Without protection, a part is reserved.
    struct Part {
        Bytes size = 0;
        Protection protection;
    };
    WindowsLayout& allocate(Address base, const std::vector<Part>& parts, Kind kind = Kind::Private);
    WindowsLayout& load(const std::string& path, Range range, Address preferredBase);
    CapturePtr finish() { return valueOf(std::move(builder_).finish()); }

private:
    CaptureBuilder builder_;
};

} // namespace fragscope::test
