#include "engine/analysis/names/name_sheet.h"

#include "engine/model/naming.h"
#include "engine/model/text.h"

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
    const Region fields = fieldsFor(name);
    for (const std::size_t region : regions) {
        rename(region, fields, (*this)[region].allocationBase);
    }
}

void NameSheet::nameAsOne(RegionSpan span, const Name& name) {
    const Region fields = fieldsFor(name);
    const bool regroups = capture_->process().os != Os::Windows;
    for (std::size_t i = span.first; i < span.last; ++i) {
        if (isUnlabelled(i)) {
            rename(i, fields, (*this)[regroups ? span.first : i].allocationBase);
        }
    }
}

Region NameSheet::fieldsFor(const Name& name) {
    return {.label = builder().intern(name.label), .evidence = builder().intern(name.evidence), .role = name.role};
}

void NameSheet::rename(std::size_t region, Region fields, Address allocationBase) {
    fields.allocationBase = allocationBase;
    builder().rename(region, fields);
    named_[region] = true;
}

CapturePtr NameSheet::finish() && {
    // Names cannot break a capture's invariants.
    return builder_ ? std::move(*builder_).finish().value() : capture_;
}

} // namespace fragscope
