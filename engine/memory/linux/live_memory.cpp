#include "engine/memory/linux/live_memory.h"

#include <unistd.h>

namespace fragscope {

// Unlike process_vm_readv, /proc/PID/mem does not pin pages. Pinning would unshare pages shared since a fork.
OrErrno<LiveMemory> LiveMemory::open(const ProcDir& task) {
    return task.open("mem").map([](FileDescriptor&& file) { return LiveMemory(std::move(file)); });
}

std::size_t LiveMemory::readSome(Address start, std::span<char> buffer) const {
    return file_.readAt(start, std::as_writable_bytes(buffer)).value_or(0);
}

Address LiveMemory::endOfAbsence(Address absent) const {
    return alignUp(absent + 1, static_cast<Bytes>(::getpagesize()));
}

} // namespace fragscope
