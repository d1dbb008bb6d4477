// An input is a vmUsage log. What it gives must be fit to store and export.

#include "engine/import/listings/vmusage.h"
#include "tests/fuzz/use_samples.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name for it
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace fragscope;
    Progress progress;
    if (isUsageLog({data, size})) {
        readUsageLog("it", {data, size}, progress).map([](const UsageLog& log) { test::storeAndExport(log.samples); });
    }
    return 0;
}
