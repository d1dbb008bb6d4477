#include "engine/analysis/names/name_sheet.h"

#include "engine/base/text.h"
#include "engine/model/capture_builder.h"
#include "engine/model/naming.h"

namespace fragscope {

NameSheet::NameSheet(CapturePtr capture) : capture_(std::move(capture)), named_(size()) {}

bool NameSheet::isUnlabelled(std::size_t region) const {
    return region < size() && !named_[region] && (*this)[region].isUsed() && (*this)[region].label == StringId::None;
}

bool NameSheet::isBlank(std::size_t region) const {
    return isUnlabelled(region) && (*this)[region].kind == Kind::Private && (*this)[region].owner == StringId::None &&
           (*this)[region].role == Role::None;
}

bool NameSheet::isBlankReservation(std::size_t region) const {
    return isBlank(region) && (*this)[region].state == State::Reserved;
}

bool NameSheet::isBlankData(std::size_t region) const {
    return isBlank(region) && (*this)[region].protection == Protection{.read = true, .write = true};
}

bool NameSheet::hasModule(std::initializer_list<std::string_view> prefixes) const {
    return std::ranges::any_of(capture_->modules(), [&](const Module& module) {
        const std::string_view file = fileName(capture_->text(module.path), capture_->process().os);
        return std::ranges::any_of(prefixes, [file](std::string_view prefix) {
            return equalsIgnoringCase(file.substr(0, prefix.size()), prefix);
        });
    });
}

void NameSheet::name(std::span<const std::size_t> regions, const Name& name) {
    names_.push_back(name);
    for (const std::size_t region : regions) {
        rename(region, (*this)[region].allocationBase);
    }
}

void NameSheet::nameAsOne(RegionSpan span, const Name& name) {
    names_.push_back(name);
    const bool regroups = !capture_->traits().keepsAllocations;
    for (std::size_t i = span.first; i < span.last; ++i) {
        if (isUnlabelled(i)) {
            rename(i, (*this)[regroups ? span.first : i].allocationBase);
        }
    }
}

void NameSheet::rename(std::size_t region, Address allocationBase) {
    renamings_.push_back(
        {static_cast<std::uint32_t>(region), static_cast<std::uint32_t>(names_.size() - 1), allocationBase});
    named_[region] = true;
}

CapturePtr NameSheet::finish() && {
    if (renamings_.empty()) {
        return capture_;
    }
    CaptureBuilder builder(std::move(capture_));
    std::vector<Region> fields;
    fields.reserve(names_.size());
    for (const auto& [role, label, evidence, kind, shape] : names_) {
        fields.push_back(
            {.label = builder.internLabel(label, kind, shape), .evidence = builder.intern(evidence), .role = role});
    }
    for (const auto& [region, name, allocationBase] : renamings_) {
        fields[name].allocationBase = allocationBase;
        builder.rename(region, fields[name]);
    }
    // Names cannot break a capture's invariants.
    return std::move(builder).finish().value();
}

} // namespace fragscope
