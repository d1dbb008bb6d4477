#include "engine/memory/linux/resident_memory.h"

#include "engine/memory/linux/page_entry.h"

#include <sys/uio.h>
#include <unistd.h>

#include <array>

namespace fragscope {
namespace {

constexpr std::size_t pagesPerRead = 256;

Bytes pageSize() {
    return static_cast<Bytes>(::getpagesize());
}

} // namespace

OrErrno<ResidentMemory> ResidentMemory::open(const ProcDir& task, Pid pid) {
    return LiveMemory::open(task).and_then([&](LiveMemory&& memory) {
        return task.open("pagemap").map(
            [&](FileDescriptor&& pageMap) { return ResidentMemory(std::move(memory), std::move(pageMap), pid); });
    });
}

// The pagemap is read just before the bytes, since a running process may give pages back, or fork, at any moment.
std::size_t ResidentMemory::readSome(Address start, std::span<char> buffer) const {
    using namespace pagemap;
    const Bytes first = start / pageSize();
    std::array<Entry, pagesPerRead> room; // NOLINT(*-member-init): most reads fill one entry
    auto entries =
        std::span(room).first(std::min<Bytes>((start + buffer.size() - 1) / pageSize() + 1 - first, pagesPerRead));
    entries = entries.first(pageMap_.readAt(first * sizeof(Entry), std::as_writable_bytes(entries)).value_or(0) /
                            sizeof(Entry));
    entries = {entries.begin(), std::ranges::find_if(entries, [](Entry entry) { return (entry & presentBit) == 0; })};
    if (entries.empty()) {
        return 0;
    }
    buffer = buffer.first(std::min<Bytes>(buffer.size(), (first + entries.size()) * pageSize() - start));

    // process_vm_readv is several times as fast as /proc/PID/mem, but it would unshare a page shared since a fork.
    if (entries.size() > 1 && std::ranges::all_of(entries, [](Entry entry) { return (entry & exclusiveBit) != 0; })) {
        const iovec ours{buffer.data(), buffer.size()};
        const iovec theirs{reinterpret_cast<void*>(start), buffer.size()}; // NOLINT(performance-no-int-to-ptr)
        if (const ssize_t count = ::process_vm_readv(static_cast<pid_t>(pid_), &ours, 1, &theirs, 1, 0); count > 0) {
            return static_cast<std::size_t>(count);
        }
    }
    return memory_.readWhilePresent(start, buffer);
}

Address ResidentMemory::endOfAbsence(Address absent) const {
    const Bytes next = absent / pageSize() + 1;
    std::array<pagemap::Entry, pagesPerRead> entries{};
    if (pageMap_.readAt(next * sizeof(pagemap::Entry), std::as_writable_bytes(std::span(entries))).value_or(0) == 0) {
        return UINT64_MAX;
    }
    const auto isPresent = [](pagemap::Entry entry) { return (entry & pagemap::presentBit) != 0; };
    return (next + (std::ranges::find_if(entries, isPresent) - entries.begin())) * pageSize();
}

} // namespace fragscope
