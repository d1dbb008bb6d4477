#include "engine/remote/datagram.h"

namespace fragscope {
namespace {

constexpr std::string_view prefix = "FRAG\x01";
/// Spare bytes for the sequence number, the part numbers and the process count, whose encodings grow with their values.
constexpr std::size_t slack = 16;

template <typename Enum>
bool arePossible(const Readings<Enum>& readings) {
    return std::ranges::all_of(readings.values, [](auto value) { return value.value_or(0) <= highestCeiling; });
}

} // namespace

std::vector<std::string> DatagramWriter::write(const Sample& sample, bool isLast) {
    const wire::SamplePart empty{.session = session_,
                                 .isLast = isLast,
                                 .sample = {sample.time, sample.host.substr(0, longestNameSent), sample.machine}};
    const std::size_t room = longestDatagram - prefix.size() - wire::encode(empty).size() - slack;
    std::vector<wire::SamplePart> parts{empty};
    std::size_t taken = 0;
    for (ProcessSample process : sample.processes) {
        process.key.name.resize(std::min(process.key.name.size(), longestNameSent));
        const std::size_t size = wire::encode(process).size();
        if (taken + size > room) {
            if (parts.size() == mostPartsInSample) {
                break;
            }
            parts.push_back(empty);
            taken = 0;
        }
        taken += size;
        parts.back().sample.processes.push_back(std::move(process));
    }
    std::vector<std::string> datagrams;
    datagrams.reserve(parts.size());
    for (wire::SamplePart& part : parts) {
        part.sequence = sequence_++;
        part.index = static_cast<std::uint16_t>(datagrams.size());
        part.count = static_cast<std::uint16_t>(parts.size());
        datagrams.push_back(std::string(prefix) + wire::encode(part));
    }
    return datagrams;
}

std::optional<wire::SamplePart> readDatagram(std::string_view bytes) {
    if (bytes.size() > longestDatagram || !bytes.starts_with(prefix)) {
        return std::nullopt;
    }
    auto part = wire::decode<wire::SamplePart>(bytes.substr(prefix.size()));
    const auto isPossible = [](const ProcessSample& process) { return arePossible(process.readings); };
    const bool sound = part && part->index < part->count && part->count <= mostPartsInSample &&
                       part->index <= part->sequence && arePossible(part->sample.machine) &&
                       std::ranges::all_of(part->sample.processes, isPossible);
    return sound ? part : std::nullopt;
}

} // namespace fragscope
