#pragma once

#include "engine/memory/process_memory.h"
#include "engine/model/capture.h"
#include "engine/trace/linux/safe_point.h"

struct Dwfl;

namespace fragscope {

/// The code that a running process has loaded.
class TargetCode {
public:
    /// Both arguments must outlive it.
    TargetCode(const Capture& capture, const ProcessMemory& memory);
    TargetCode(const TargetCode&) = delete;
    TargetCode& operator=(const TargetCode&) = delete;
    ~TargetCode() = default;

    /// The address of one of glibc's functions, or 0.
    Address functionOfGlibc(std::string_view name) const;
    /// A place for `size` bytes in the unused end of a page of code, or 0. It is the same each time.
    Address spareCode(Bytes size) const;
    /// The owners of a stopped thread's frames, innermost first. `registers` are in DWARF's order.
    std::vector<Owner> stackOf(std::span<const std::uint64_t> registers);

private:
    Owner ownerOf(const Module& module) const;
    Owner ownerAt(Address address) const;

    const Capture& capture_;
    const ProcessMemory& memory_;
    /// For each of the capture's modules.
    std::vector<Owner> owners_;
    /// Those of the thread that is being unwound.
    std::span<const std::uint64_t> registers_;
    std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
};

} // namespace fragscope
