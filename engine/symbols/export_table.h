#pragma once

#include "engine/memory/process_memory.h"

namespace fragscope {

/// The symbols that a loaded little-endian ELF module exports. Unlike other symbols, they survive strip.
class ExportTable {
public:
    /// `memory` must outlive the table. The table is empty if the module's headers cannot be read.
    ExportTable(const ProcessMemory& memory, Range module);

    std::optional<Address> find(std::string_view name) const;

private:
    std::uint64_t numberAt(Address address, Bytes width) const { return memory_.numberAt(address, width).value_or(0); }
    void readDynamicSection(Range section);
    std::optional<Address> definitionOf(std::string_view name, std::uint64_t index) const;
    std::optional<Address> findByGnuHash(std::string_view name) const;
    std::optional<Address> findBySysvHash(std::string_view name) const;

    const ProcessMemory& memory_;
    Range module_;
    Bytes word_ = 8;
    /// What the loader added to the addresses in the file.
    Address bias_ = 0;
    Address symbols_ = 0;
    Address names_ = 0;
    Address gnuHash_ = 0;
    Address sysvHash_ = 0;
};

} // namespace fragscope
