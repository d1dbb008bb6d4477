#pragma once

#include "engine/memory/process_memory.h"

namespace fragscope {

/// The bytes of `first`, and where those are absent, the bytes of `second`. Both must outlive it.
class LayeredMemory : public ProcessMemory {
public:
    LayeredMemory(const ProcessMemory& first, const ProcessMemory& second) : first_(first), second_(second) {}

    Address endOfAbsence(Address absent) const override;

private:
    std::size_t readSome(Address start, std::span<char> buffer) const override;

    const ProcessMemory& first_;
    const ProcessMemory& second_;
};

/// The bytes of `memory` that lie in `allowed`. No others are asked for. `memory` must outlive it.
class ConfinedMemory : public ProcessMemory {
public:
    ConfinedMemory(const ProcessMemory& memory, RangeSet allowed) : memory_(memory), allowed_(std::move(allowed)) {}

    Address endOfAbsence(Address absent) const override;

private:
    std::size_t readSome(Address start, std::span<char> buffer) const override;

    const ProcessMemory& memory_;
    RangeSet allowed_;
};

} // namespace fragscope
