#pragma once

#include "engine/base/compiler.h"
#include "engine/base/range.h"

#include <tsl/robin_map.h>

#include <utility>

namespace fragscope {

/// Estimates the bytes in use in a heap as its events go by. It keeps only a sample of the small blocks, about one for
/// every 16 KiB, so that its table stays in the processor's cache.
class LiveEstimate {
public:
    Bytes bytes() const { return bytes_; }

    void allocate(Address block, Bytes size) {
        if (chanceOf(block) < size) [[unlikely]] {
            add(block, std::max(size, bytesPerSample));
        }
    }
    FRAGSCOPE_ALWAYS_INLINE void free(Address block) {
        if (const auto found = weights_.find(block); found != weights_.end()) [[unlikely]] {
            bytes_ -= found->second;
            weights_.erase(found);
        }
    }
    void addAllOf(const LiveEstimate& other) {
        for (const auto& [block, weight] : other.weights_) {
            add(block, weight);
        }
    }

private:
    static constexpr Bytes bytesPerSample = 16 * kibibyte;

    struct Spread {
        std::size_t operator()(Address block) const { return block * 0x9e3779b97f4a7c15 >> 32; }
    };

    static Bytes chanceOf(Address block) { return block * 0xd6e8feb86659fd93 >> 50; }
    void add(Address block, Bytes weight) { bytes_ += weight - std::exchange(weights_[block], weight); }

    tsl::robin_map<Address, Bytes, Spread> weights_{8192};
    Bytes bytes_ = 0;
};

} // namespace fragscope
