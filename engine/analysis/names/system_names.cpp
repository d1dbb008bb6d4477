#include "engine/analysis/names/name_sheet.h"
#include "engine/analysis/usage/totals.h"
#include "engine/base/units.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

bool isGraphicsDevice(std::string_view owner) {
    constexpr std::array devices{"/dev/dri/",      "/dev/nvidia",     "/dev/kfd",           "/dev/kgsl",
                                 "/dev/mali",      "/dev/dxg",        "/dev/pvr",           "/dev/nvmap",
                                 "/drm mm object", "/i915 (deleted)", "anon_inode:i915.gem"};
    return std::ranges::any_of(devices, [owner](const char* device) { return owner.starts_with(device); });
}

/// The bitmap has two bits for each 16 bytes of the space that it covers.
bool isSizeOfBitmap(Bytes size) {
    constexpr std::array spaces{2 * gibibyte, 3 * gibibyte, 4 * gibibyte, Bytes{1} << 47};
    return std::ranges::count(spaces, size * 64) > 0;
}

} // namespace

void nameGpuMemory(NameSheet& sheet) {
    const Name writeCombined{.label = "GPU memory",
                             .evidence = "It is write-combined, as graphics drivers map buffers."};
    for (std::size_t i = 0; i < sheet.size(); ++i) {
        const Region& region = sheet[i];
        if (!sheet.mayBeDevice(i)) {
            continue;
        }
        if (region.kind == Kind::Mapped && isGraphicsDevice(sheet.capture().text(region.owner))) {
            sheet.name(i, {.label = "GPU memory"});
        } else if (region.owner == StringId::None && region.protection.value_or(Protection{}).writeCombine) {
            sheet.name(i, writeCombined);
        }
    }
}

void nameControlFlowBitmap(NameSheet& sheet) {
    const Capture& capture = sheet.capture();
    if (!capture.traits().loadsPeImages) {
        return;
    }
    for (const RegionSpan span : allocationsOf(capture)) {
        const Region& first = sheet[span.first];
        const Bytes size = capture.rangeOf(span).size();
        if (first.kind != Kind::Mapped || first.owner != StringId::None || !isSizeOfBitmap(size)) {
            continue;
        }
        const auto parts = std::span(capture.regions()).subspan(span.first, span.size());
        const auto isWritable = [](const Region& part) { return part.protection.value_or(Protection{}).write; };
        const bool hasReservedPart = std::ranges::count(parts, State::Reserved, &Region::state) > 0;
        if (parts.size() > 1 && hasReservedPart && std::ranges::none_of(parts, isWritable)) {
            sheet.nameAsOne(span, {Role::System, "Control Flow Guard bitmap",
                                   fmt::format("A read-only, partly reserved view of {}, a 64th of an address space.",
                                               formatSize(size)),
                                   LabelKind::ControlFlowBitmap});
        }
    }
}

} // namespace fragscope
