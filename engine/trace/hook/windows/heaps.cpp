#include "engine/trace/hook/windows/heaps.h"

#include "engine/trace/hook/events.h"
#include "engine/trace/hook/size_classes.h"
#include "engine/trace/hook/windows/imports.h"

#include <fragscope/hook.h>

#include <algorithm>

namespace fragscope::hook {
namespace {

constinit std::atomic<bool> roundsByDefault = false;
/// The heaps for which the program has chosen the opposite of roundsByDefault.
constinit std::array<std::atomic<HANDLE>, 64> exceptions{};
constinit std::atomic<bool> hasExceptions = false;

bool isRounded(HANDLE heap) {
    return roundsByDefault !=
           (hasExceptions && std::ranges::any_of(exceptions, [heap](HANDLE each) { return each == heap; }));
}

/// False if there is no such entry.
bool replaceException(HANDLE from, HANDLE to) {
    return std::ranges::any_of(exceptions, [=](std::atomic<HANDLE>& slot) {
        HANDLE expected = from;
        return slot.compare_exchange_strong(expected, to);
    });
}

void askForLfh(HANDLE heap) {
    ULONG mode = indexOf(HeapMode::LowFragmentation);
    ::HeapSetInformation(heap, HeapCompatibilityInformation, &mode, sizeof(mode));
}

// The mode is queried, not assumed: Windows refuses to switch some heaps, and Wine reports success without switching.
HeapMode report(HANDLE heap) {
    ULONG number = 0;
    ::HeapQueryInformation(heap, HeapCompatibilityInformation, &number, sizeof(number), nullptr);
    const auto mode = static_cast<HeapMode>(std::min<ULONG>(number, indexOf(HeapMode::LowFragmentation)));
    noteHeapMode(heap, mode, isRounded(heap));
    return mode;
}

class Heaps {
public:
    const HANDLE* begin() const { return handles_.data(); }
    const HANDLE* end() const { return begin() + (count_ <= handles_.size() ? count_ : 0); }

private:
    std::array<HANDLE, 1024> handles_{};
    DWORD count_ = ::GetProcessHeaps(static_cast<DWORD>(handles_.size()), handles_.data());
};

} // namespace

void useLowFragEverywhere() {
    roundsByDefault = true;
    std::ranges::for_each(Heaps(), askForLfh);
}

void adoptHeap(HANDLE heap) {
    const KeptError kept;
    if (roundsByDefault) {
        askForLfh(heap);
    }
    report(heap);
}

void dropHeap(HANDLE heap) {
    replaceException(heap, nullptr);
}

void reportHeaps() {
    std::ranges::for_each(Heaps(), report);
}

std::size_t granted(HANDLE heap, std::size_t size) {
    return isRounded(heap) ? roundedToClass(size) : size;
}

} // namespace fragscope::hook

const char* fragscope_set_low_frag(void* heap, int on) {
    using namespace fragscope;
    using namespace fragscope::hook;
    heap = heap ? heap : ::GetProcessHeap();
    if (const Heaps heaps; std::ranges::count(heaps, heap) == 0) {
        return nullptr;
    }
    dropHeap(heap);
    if ((on != 0) != roundsByDefault && replaceException(nullptr, heap)) {
        hasExceptions = true;
    }
    if (on != 0) {
        askForLfh(heap);
    }
    return enumNames<HeapMode>[indexOf(report(heap))];
}
