#include "engine/monitor/collector.h"

#include "engine/base/units.h"

#include <fmt/format.h>

namespace fragscope {

Result<std::shared_ptr<Collector>> Collector::open(const CollectorOptions& options) {
    auto receiver = UdpReceiver::open(options.address, options.allowed);
    if (!receiver) {
        return fail(receiver.error());
    }
    auto collector = std::make_shared<Collector>(std::move(*receiver), options.largestFile);
    if (!options.output) {
        return collector;
    }
    OutputRequest request = *options.output;
    request.writing = Writing::Lasting;
    return OutputFile::claim(std::move(request)).map([&](OutputFile&& output) {
        collector->file_.emplace(std::move(output), Contents::LeftOut);
        return collector;
    });
}

Collector::Collector(std::unique_ptr<UdpReceiver> receiver, Bytes largestFile)
    : receiver_(std::move(receiver)), largestFile_(largestFile) {}

Result<std::vector<Sample>> Collector::collect(Duration patience) {
    std::vector<Sample> samples = receiver_->receive(patience);
    for (std::size_t i = 0; file_ && i < samples.size(); ++i) {
        if (const auto written = file_->append(samples[i]); !written) {
            return fail(written.error());
        }
        if (file_->size() > largestFile_) {
            return fail(Cause::System,
                        fmt::format("The recording has reached its limit of {}, so receiving has stopped.",
                                    formatSize(largestFile_)),
                        "The file is complete up to that point.");
        }
    }
    return samples;
}

std::string describe(const ReceiverTally& tally) {
    SenderTally all;
    for (const SenderTally& sender : tally.senders) {
        all.samples += sender.samples;
        all.lost += sender.lost;
    }
    return fmt::format("{} from {}; {} lost, {} malformed, {} refused", formatCount(all.samples, "sample"),
                       formatCount(tally.senders.size(), "sender"), all.lost, tally.malformed, tally.refused);
}

} // namespace fragscope
