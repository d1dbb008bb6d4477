#include "engine/analysis/names/name_sheet.h"

#include "engine/base/text.h"
#include "engine/model/capture_builder.h"
#include "engine/model/naming.h"

namespace fragscope {

NameSheet::NameSheet(CapturePtr capture) : capture_(std::move(capture)), traits_(capture_->regions().size()) {
    std::ranges::transform(capture_->regions(), traits_.begin(), [](const Region& region) { return traitsOf(region); });
}

inline std::uint8_t NameSheet::traitsOf(const Region& region) {
    if (!region.isUsed()) {
        return region.isFree() ? free : 0;
    }
    const bool hasNoLabel = region.label == StringId::None;
    const bool isPlain = region.kind == Kind::Private && region.owner == StringId::None && region.role == Role::None;
    const Protection protection = region.protection.value_or(Protection());
    const auto flag = [](bool isSet, unsigned trait) { return isSet ? trait : 0; };
    return static_cast<std::uint8_t>(
        flag(hasNoLabel, unlabelled) | flag(hasNoLabel && isPlain, blank) |
        flag(region.state == State::Reserved, reserved) |
        flag(protection == Protection{.read = true, .write = true}, data) | flag(protection.execute, code) |
        flag(region.kind == Kind::Mapped || protection.writeCombine, device) | flag(region.role == Role::Guard, guard));
}

bool NameSheet::hasModule(std::initializer_list<std::string_view> prefixes) const {
    return std::ranges::any_of(capture_->modules(), [&](const Module& module) {
        const std::string_view file = fileName(capture_->text(module.path), capture_->process().os);
        return std::ranges::any_of(prefixes, [file](std::string_view prefix) {
            return equalsIgnoringCase(file.substr(0, prefix.size()), prefix);
        });
    });
}

void NameSheet::name(RegionSpan span, const Name& name) {
    names_.push_back(name);
    rename(span, std::nullopt);
}

void NameSheet::nameAsOne(RegionSpan span, const Name& name) {
    names_.push_back(name);
    const bool regroups = !capture_->traits().keepsAllocations;
    for (std::size_t i = span.first; i < span.last; ++i) {
        if (isUnlabelled(i)) {
            rename({i, i + 1}, regroups ? std::optional(span.first) : std::nullopt);
        }
    }
}

void NameSheet::rename(RegionSpan span, std::optional<std::size_t> head) {
    renamings_.push_back({span, names_.size() - 1, head});
    for (std::uint8_t& traits : std::span(traits_).subspan(span.first, span.size())) {
        traits &= static_cast<std::uint8_t>(~(unlabelled | blank));
    }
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
    for (const auto& [span, name, head] : renamings_) {
        for (std::size_t i = span.first; i < span.last; ++i) {
            if (!isFree(i)) {
                fields[name].allocationBase = builder.regions()[head.value_or(i)].allocationBase;
                builder.rename(i, fields[name]);
            }
        }
    }
    // Names cannot break a capture's invariants.
    return std::move(builder).finish().value();
}

} // namespace fragscope
