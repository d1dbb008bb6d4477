#include "engine/symbols/export_table.h"

#include "engine/base/byte_view.h"

namespace fragscope {
namespace {

constexpr Bytes firstPageSize = 4 * kibibyte;
/// A real chain has a few symbols. A corrupt one may have no end.
constexpr int longestHashChain = 200;

} // namespace

ExportTable::ExportTable(const ProcessMemory& memory, Range module) : memory_(memory), module_(module) {
    constexpr std::uint64_t loadSegment = 1;
    constexpr std::uint64_t dynamicSegment = 2;
    const std::string headers = memory.readWhilePresent({module.start, module.start + firstPageSize});
    const auto at = [&](Bytes offset, Bytes width) { return littleEndianAt(headers, offset, width).value_or(0); };
    if (!headers.starts_with("\177ELF") || at(5, 1) != 1) {
        return;
    }
    word_ = at(4, 1) == 1 ? 4 : 8;
    std::optional<Address> firstLoaded;
    Bytes entry = at(24 + word_, word_);
    for (auto left = at(32 + 3 * word_, 2); left > 0 && entry < headers.size(); --left, entry += 8 + 6 * word_) {
        const Address address = at(entry + 2 * word_, word_);
        if (at(entry, 4) == loadSegment && !firstLoaded) {
            firstLoaded = address;
            bias_ = module.start - alignDown(address, firstPageSize);
        } else if (at(entry, 4) == dynamicSegment) {
            const Bytes size = std::min(at(entry + 4 * word_, word_), firstPageSize);
            readDynamicSection({bias_ + address, bias_ + address + size});
        }
    }
}

void ExportTable::readDynamicSection(Range section) {
    const std::string entries = memory_.readWhilePresent(section);
    for (Bytes at = 0; at < entries.size(); at += 2 * word_) {
        const Address value = littleEndianAt(entries, at + word_, word_).value_or(0);
        // glibc's loader has added the bias already. musl's has not, and nor has the file.
        const Address address = module_.contains(value) ? value : value + bias_;
        switch (littleEndianAt(entries, at, word_).value_or(0)) {
        case 0: return;
        case 4: sysvHash_ = address; break;
        case 5: names_ = address; break;
        case 6: symbols_ = address; break;
        case 0x6ffffef5: gnuHash_ = address; break;
        default: break;
        }
    }
}

std::optional<Address> ExportTable::find(std::string_view name) const {
    if (gnuHash_ != 0) {
        return findByGnuHash(name);
    }
    return sysvHash_ != 0 ? findBySysvHash(name) : std::nullopt;
}

std::optional<Address> ExportTable::definitionOf(std::string_view name, std::uint64_t index) const {
    const Address symbol = symbols_ + index * (8 + 2 * word_);
    const Address text = names_ + numberAt(symbol, 4);
    const bool isDefined = numberAt(symbol + (word_ == 8 ? 6 : 14), 2) != 0;
    return isDefined && memory_.readWhilePresent({text, text + name.size() + 1}) == std::string(name) + '\0'
               ? std::optional(bias_ + numberAt(symbol + word_, word_))
               : std::nullopt;
}

std::optional<Address> ExportTable::findByGnuHash(std::string_view name) const {
    std::uint32_t hash = 5381;
    for (const char letter : name) {
        hash = hash * 33 + static_cast<unsigned char>(letter);
    }
    const std::string header = memory_.readWhilePresent({gnuHash_, gnuHash_ + 12});
    const std::uint64_t bucketCount = littleEndianAt(header, 0, 4).value_or(0);
    const std::uint64_t firstHashed = littleEndianAt(header, 4, 4).value_or(0);
    const Address buckets = gnuHash_ + 16 + littleEndianAt(header, 8, 4).value_or(0) * word_;
    std::uint64_t index = bucketCount == 0 ? 0 : numberAt(buckets + hash % bucketCount * 4, 4);
    // The lowest bit of a stored hash marks the end of its chain.
    for (int left = longestHashChain; index != 0 && left > 0; --left, ++index) {
        const std::uint64_t stored = numberAt(buckets + 4 * (bucketCount + index - firstHashed), 4);
        if (const auto address = (stored | 1) == (hash | 1) ? definitionOf(name, index) : std::nullopt) {
            return address;
        }
        if (stored % 2 == 1 || stored == 0) {
            break;
        }
    }
    return std::nullopt;
}

std::optional<Address> ExportTable::findBySysvHash(std::string_view name) const {
    std::uint32_t hash = 0;
    for (const char letter : name) {
        hash = (hash << 4) + static_cast<unsigned char>(letter);
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    const std::uint64_t bucketCount = numberAt(sysvHash_, 4);
    std::uint64_t index = bucketCount == 0 ? 0 : numberAt(sysvHash_ + 8 + hash % bucketCount * 4, 4);
    for (int left = longestHashChain; index != 0 && left > 0; --left) {
        if (const auto address = definitionOf(name, index)) {
            return address;
        }
        index = numberAt(sysvHash_ + 8 + 4 * (bucketCount + index), 4);
    }
    return std::nullopt;
}

} // namespace fragscope
