#include "tests/support/layouts.h"

#include "engine/import/windows/capture.h"

#include <fmt/format.h>

namespace fragscope::test {

CaptureInfo linux64() {
    CaptureInfo info = someInfo();
    info.process.bits = 64;
    info.limits.ceiling = 0x7ffffffff000;
    return info;
}

CaptureInfo windows32(bool largeAddressAware) {
    CaptureInfo info{
        .process = {.os = Os::Windows, .bits = 32, .name = "game.exe", .largeAddressAware = largeAddressAware}};
    info.limits = windowsLimits(info.process, 0, {});
    return info;
}

std::string anonymous(Address start, Bytes size, std::string_view protection) {
    return fmt::format("{:x}-{:x} {}p 0 00:00 0\n", start, start + size, protection);
}

WindowsLayout& WindowsLayout::allocate(Address base, const std::vector<Part>& parts, Kind kind) {
    Address start = base;
    for (const auto& [size, protection] : parts) {
        builder_.add({.range = {start, start + size},
                      .allocationBase = base,
                      .protection = protection,
                      .state = protection.accessible() ? State::Committed : State::Reserved,
                      .kind = kind,
                      .role = protection.guard ? Role::Guard : Role::None});
        start += size;
    }
    return *this;
}

WindowsLayout& WindowsLayout::load(const std::string& path, Range range, Address preferredBase) {
    const StringId owner = builder_.intern(path);
    builder_.add({.range = range,
                  .allocationBase = range.start,
                  .owner = owner,
                  .state = State::Committed,
                  .kind = Kind::Image,
                  .ownerIsFile = true});
    builder_.add(Module{
        .range = range, .path = owner, .preferredBase = preferredBase, .isSystem = path.starts_with(R"(C:\Windows)")});
    return *this;
}

} // namespace fragscope::test
