#include "engine/model/naming.h"

#include <fmt/format.h>

namespace fragscope {

std::string_view fileName(std::string_view path, Os os) {
    return traitsOf(os).hasDosPaths ? fileName(path) : path.substr(path.rfind('/') + 1);
}

std::string_view fileName(std::string_view path) {
    return path.substr(path.find_last_of("/\\") + 1);
}

std::string_view plainOwner(std::string_view owner) {
    constexpr std::string_view deleted = " (deleted)";
    if (!owner.ends_with(deleted)) {
        return owner;
    }
    if (owner.starts_with("/memfd:")) {
        return owner.substr(1, owner.size() - 1 - deleted.size());
    }
    if (owner.starts_with("/SYSV")) {
        return "System V shared memory";
    }
    if (owner == "/anon_hugepage (deleted)") {
        return "Huge pages";
    }
    return owner == "/dev/zero (deleted)" ? "Shared memory" : owner;
}

std::string blockName(const Capture& capture, const Region& region) {
    const std::string& owner = capture.text(region.owner);
    if (region.ownerIsFile) {
        return std::string(fileName(owner, capture.process().os));
    }
    if (const auto [kind, name] = capture.meaningOf(region.label); kind == LabelKind::NamedStack) {
        return capture.text(name);
    }
    if (region.label != StringId::None) {
        // The labels of arenas and trace buffers start with names that are never capitalised.
        const LabelKind kind = capture.meaningOf(region.label).kind;
        const std::string& label = capture.text(region.label);
        return (kind == LabelKind::Arena || kind == LabelKind::TraceBuffer ? label : capitalized(label)) +
               (region.isGuess() ? "?" : "");
    }
    if (!owner.empty()) {
        return std::string(plainOwner(owner));
    }
    return capitalized(region.state == State::Reserved ? nameOf(region.state) : nameOf(typeOf(region)));
}

std::string_view ownerGroup(const Capture& capture, const Region& region) {
    if (region.owner != StringId::None) {
        return capture.text(region.owner);
    }
    switch (region.role) {
    case Role::Heap: return "[heap]";
    case Role::Stack: return "[stack]";
    case Role::Guard: return "[guard]";
    case Role::System: return "[system]";
    case Role::None: break;
    }
    return region.kind == Kind::Private ? "[private]" : "[shareable]";
}

std::vector<std::string> warningsOf(const Capture& capture) {
    std::vector<std::string> texts;
    std::ranges::transform(capture.info().warnings, std::back_inserter(texts), &Warning::text);
    return texts;
}

std::string describe(const Process& process) {
    std::string text = process.name.empty() ? "unnamed" : process.name;
    if (process.pid) {
        text += fmt::format(" · pid {}", *process.pid);
    }
    const std::string width = process.bits ? fmt::format("{}-bit ", *process.bits) : "";
    return fmt::format("{} · {}{}", text, width, traitsOf(process.os).displayName);
}

std::string withPid(std::string_view name, std::optional<Pid> pid) {
    return pid ? fmt::format("{} ({})", name, *pid) : std::string(name);
}

std::string capitalized(std::string_view word) {
    std::string text(word);
    if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') {
        text[0] = static_cast<char>(text[0] - 'a' + 'A');
    }
    return text;
}

} // namespace fragscope
