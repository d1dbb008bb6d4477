// Built once for each FRAGSCOPE_FORMAT. Besides crashes, it looks for captures that do not tile their space, and for
// rows that a reader let through and CaptureBuilder had to refuse.

#include "engine/import/import.h"

#include <cstdlib>

namespace fragscope {
namespace {

void require(bool condition) {
    if (!condition) {
        std::abort();
    }
}

void check(const Capture& capture) {
    Address end = 0;
    for (const Region& region : capture.regions()) {
        require(region.range.start == end && !region.range.empty());
        end = region.range.end;
    }
    require(end == capture.limits().ceiling);
    require(capture.process().bits != 32 || end <= 4 * gibibyte);
}

void fuzz(std::string_view input) {
    const ByteSource bytes = ByteSource::viewing(input);
    Progress progress;
    const auto format = enumNamed<FileFormat>(FRAGSCOPE_FORMAT);
    const auto imported = format ? importAs(*format, "it", bytes, {}, progress) : importFile("it", bytes, {}, progress);
    if (!imported) {
        for (const char* const fault :
             {"overlaps the one before", "ends past the address space", "is not a possible"}) {
            require(imported.error().message.find(fault) == std::string::npos);
        }
        return;
    }
    require(!imported->captures.empty());
    for (const CapturePtr& capture : imported->captures) {
        check(*capture);
    }
}

} // namespace
} // namespace fragscope

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name for it
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    fragscope::fuzz({data, size});
    return 0;
}
