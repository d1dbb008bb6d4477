#include "engine/analysis/names/name_sheet.h"
#include "engine/analysis/names/names.h"
#include "engine/analysis/usage/totals.h"
#include "engine/base/units.h"

#include <fmt/format.h>

#include <map>

namespace fragscope {
namespace {

constexpr Bytes largestGuard = 64 * kibibyte;
constexpr Bytes smallestStack = 16 * kibibyte;
constexpr Bytes usualStackLimit = 8 * mebibyte;
/// What glibc gives a thread when the stack limit is unlimited.
constexpr Bytes fallbackStackSize = 2 * mebibyte;
/// This many adjacent blocks of one shape count as stacks, whatever their size.
constexpr std::size_t convincingRow = 4;

/// The sizes of a guard and of the block above it.
using Shape = std::pair<Bytes, Bytes>;

struct Candidates {
    /// The region index of each candidate's guard.
    std::vector<std::size_t> guards;
    std::size_t row = 0;
    std::size_t longestRow = 0;
    bool liveThreadHasIt = false;
};

std::map<Shape, Candidates> guardedBlocksIn(const NameSheet& sheet) {
    std::map<Shape, Candidates> byShape;
    for (std::size_t i = 0; i + 1 < sheet.size(); ++i) {
        if (!sheet.isGuard(i) && !sheet.isBlankReservation(i)) {
            continue;
        }
        const Shape shape(sheet[i].range.size(), sheet[i + 1].range.size());
        if (shape.first > largestGuard || shape.second < smallestStack) {
            continue;
        }
        if (sheet[i].role == Role::Guard && sheet[i].threadId != 0) {
            byShape[shape].liveThreadHasIt = true;
        } else if (sheet.isBlankReservation(i) && sheet.isBlankData(i + 1)) {
            Candidates& found = byShape[shape];
            found.row = !found.guards.empty() && found.guards.back() + 2 == i ? found.row + 1 : 1;
            found.longestRow = std::max(found.longestRow, found.row);
            found.guards.push_back(i);
        }
    }
    return byShape;
}

/// The reason to treat the candidates as stacks, or empty if there is none.
std::string_view reasonFor(const Limits& limits, Shape shape, const Candidates& found, bool isMusl) {
    const Bytes limit = limits.stack.value_or(usualStackLimit);
    if (found.liveThreadHasIt) {
        return "the shape of a live thread's stack";
    }
    if (shape.second == (limit == unlimited ? fallbackStackSize : limit)) {
        return "the default size of a thread's stack";
    }
    // musl has a guard of 8 KiB, and adds the thread's own storage to a stack of 128 KiB.
    if (isMusl && shape.first == 8 * kibibyte && shape.second > 128 * kibibyte && shape.second <= 160 * kibibyte) {
        return "the default size of a thread's stack in musl";
    }
    return found.longestRow >= convincingRow ? "laid out back to back as stacks are" : "";
}

class StackNamer {
public:
    explicit StackNamer(NameSheet& sheet) : sheet_(sheet) {}

    void nameBySize() {
        const bool isMusl = sheet_.hasModule({"ld-musl"});
        for (const auto& [shape, found] : guardedBlocksIn(sheet_)) {
            const std::string_view reason = reasonFor(sheet_.capture().limits(), shape, found, isMusl);
            if (reason.empty()) {
                continue;
            }
            const std::string seen = fmt::format("{} x {} + guard, {}.", formatCount(std::ssize(found.guards)),
                                                 formatSize(shape.second), reason);
            for (const std::size_t guard : found.guards) {
                name({guard, guard + 2}, guard, seen);
            }
        }
    }

    void nameByGuardPage() {
        for (const RegionSpan span : allocationsOf(sheet_.capture())) {
            const std::size_t guard = span.last - 2;
            if (span.size() >= 2 && sheet_[guard].role == Role::Guard && sheet_.isUnlabelled(guard) &&
                sheet_.isBlankData(guard + 1)) {
                name(span, guard, "A guard page lies under its committed top, as in a thread's or a fiber's stack.");
            }
        }
    }

private:
    void name(RegionSpan span, std::size_t guard, const std::string& seen) {
        const bool allFound = allFound_ ? *allFound_ : allFound_.emplace(threadsWithoutStack(sheet_.capture()) == 0);
        const std::string evidence =
            seen + (allFound ? " Every live thread's stack is elsewhere." : " The source does not say whose it is.");
        const char* const label = allFound ? "stack with no live thread" : "thread stack";
        const LabelKind kind = allFound ? LabelKind::DeadStack : LabelKind::SomeStack;
        sheet_.name(guard, {Role::Guard, label, evidence, kind});
        sheet_.nameAsOne(span, {Role::Stack, label, evidence, kind});
    }

    NameSheet& sheet_;
    /// Whether every live thread has a known stack. It is worked out at the first need.
    std::optional<bool> allFound_;
};

} // namespace

void nameStacks(NameSheet& sheet) {
    StackNamer namer(sheet);
    sheet.capture().traits().marksGuardPages ? namer.nameByGuardPage() : namer.nameBySize();
}

} // namespace fragscope
