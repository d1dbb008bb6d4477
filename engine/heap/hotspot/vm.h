#pragma once

#include "engine/heap/heap_target.h"
#include "engine/symbols/export_table.h"

#include <map>

namespace fragscope::hotspot {

/// The names that a field has had, as "Class::_field". The first that this JVM has is used.
using FieldNames = std::initializer_list<std::string_view>;

/// A JVM's state, by way of the tables that it exports for debuggers. A step that fails gives 0 and is remembered, so
/// that a path can be followed to its end and checked once.
class Vm {
public:
    Vm(const HeapTarget& target, const Module& module);

    /// The first thing that went wrong, as a sentence. It is empty if nothing did.
    const std::string& trouble() const { return trouble_; }
    void require(bool holds, std::string_view otherwise);

    bool has(std::string_view field) const { return fields_.contains(field); }
    /// The offset of a field, or the address of a static one.
    Address placeOf(FieldNames names);
    std::uint64_t numberAt(Address address, Bytes width = 8);
    /// The 64-bit value of a field. For a static one, `object` is 0.
    std::uint64_t get(Address object, FieldNames names) { return numberAt(object + placeOf(names)); }
    /// Nothing if this JVM has no such -XX flag.
    std::optional<bool> flag(std::string_view name);
    /// Such as "17.0.9" or "8u402".
    std::string version();
    /// The numbers that jstat shows. There are none under -XX:-UsePerfData.
    std::map<std::string, std::uint64_t> counters();

private:
    std::uint64_t exported(std::string_view name) const;
    std::string nameAt(Address pointer) const;
    void readFields();
    void readFlags();

    const HeapTarget& target_;
    LayeredMemory memory_;
    ExportTable exports_;
    std::map<std::string, Address, std::less<>> fields_;
    std::map<std::string, Address, std::less<>> flags_;
    std::string trouble_;
};

} // namespace fragscope::hotspot
