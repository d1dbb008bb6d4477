#pragma once

#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

namespace fragscope {

/// From keys to numbers, with open addressing, as it is asked once for each event. A key that is not there has 0.
class NumberTable {
public:
    std::uint32_t operator[](std::uint64_t key) const { return slots_[slotOf(key)].number; }

    /// `number` is not 0.
    void set(std::uint64_t key, std::uint32_t number) {
        if (2 * ++filled_ > slots_.size()) {
            for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(4 * slots_.size()))) {
                if (slot.number != 0) {
                    slots_[slotOf(slot.key)] = slot;
                }
            }
        }
        slots_[slotOf(key)] = {key, number};
    }

private:
    struct Slot {
        std::uint64_t key = 0;
        std::uint32_t number = 0;
    };

    std::size_t slotOf(std::uint64_t key) const {
        std::size_t slot = key * 0x9e3779b97f4a7c15 >> (64 - std::countr_zero(slots_.size()));
        while (slots_[slot].number != 0 && slots_[slot].key != key) {
            slot = (slot + 1) & (slots_.size() - 1);
        }
        return slot;
    }

    std::vector<Slot> slots_ = std::vector<Slot>(256);
    std::size_t filled_ = 0;
};

} // namespace fragscope
