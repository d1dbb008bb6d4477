// An input is a series of datagrams, each ending at "FRAG" or the end. The result must be fit to store and export.

#include "engine/remote/senders.h"
#include "tests/fuzz/use_samples.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name for it
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace fragscope;
    std::vector<Sample> samples;
    Senders senders;
    for (std::string_view rest(data, size); !rest.empty();) {
        const std::string_view datagram = rest.substr(0, rest.find("FRAG", 1));
        rest.remove_prefix(datagram.size());
        if (auto sample = senders.accept(datagram, "127.0.0.1", 0)) {
            samples.push_back(std::move(*sample));
        }
    }
    if (!samples.empty()) {
        test::storeAndExport(samples);
    }
    return 0;
}
