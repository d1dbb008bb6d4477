#include "engine/store/reader/old_labels.h"

namespace fragscope {

OldLabel meaningOfOldLabel(std::string_view label) {
    static constexpr std::array<std::pair<std::string_view, LabelKind>, 7> fixed{
        {{"glibc arena", LabelKind::Arena},
         {"stack with no live thread", LabelKind::DeadStack},
         {"thread stack", LabelKind::SomeStack},
         {"Go heap", LabelKind::GoHeap},
         {"Java heap", LabelKind::JavaHeap},
         {"Control Flow Guard bitmap", LabelKind::ControlFlowBitmap},
         {"fragscope's trace buffer", LabelKind::TraceBuffer}}};
    for (const auto& [words, kind] : fixed) {
        if (label == words) {
            return {kind};
        }
    }
    constexpr std::string_view times = " x ";
    const std::size_t at = label.starts_with("one of ") ? label.find(times) : std::string_view::npos;
    return at == std::string_view::npos ? OldLabel() : OldLabel{LabelKind::Run, label.substr(at + times.size())};
}

} // namespace fragscope
