#include "engine/analysis/findings/hole_advice.h"

#include "engine/analysis/findings/checks.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

bool isRedis(const Capture& capture) {
    return hasModuleStarting(capture, {"redis-", "valkey-"});
}

std::string howToTrim(const Capture& capture) {
    constexpr const char* when = "after freeing many blocks";
    if (hasModuleStarting(capture, {"libjvm."})) {
        const auto pid = capture.process().pid;
        return fmt::format(R"(Run "jcmd {} System.trim_native_heap", which Java has from 17 on.)",
                           pid ? std::to_string(*pid) : "PID");
    }
    if (hasModuleStarting(capture, {"python", "libpython"})) {
        return fmt::format(R"(Call ctypes.CDLL("libc.so.6").malloc_trim(0) {}.)", when);
    }
    if (hasModuleStarting(capture, {"ruby", "libruby"})) {
        return fmt::format(R"(Require "fiddle", and call Fiddle::Function.new(Fiddle::Handle["malloc_trim"], )"
                           "[Fiddle::TYPE_SIZE_T], Fiddle::TYPE_INT).call(0) {}.",
                           when);
    }
    if (hasModuleStarting(capture, {"node", "libnode."})) {
        return fmt::format("Node.js has no call for it, so call malloc_trim(0) from a native addon {}.", when);
    }
    return fmt::format("Call malloc_trim(0), from <malloc.h>, {}.", when);
}

} // namespace

std::string howToRelease(const Capture& capture, AllocatorName allocator) {
    if (allocator != AllocatorName::Jemalloc) {
        return howToTrim(capture);
    }
    return isRedis(capture)
               ? R"(Run "MEMORY PURGE".)"
               : R"(Run with MALLOC_CONF=background_thread:true, so that an idle program gives it back too, or call mallctl("arena.4096.purge") after freeing many blocks.)";
}

std::string howToUnpin(const Capture& capture, AllocatorName allocator, bool isPinnedByBlocks) {
    if (allocator == AllocatorName::Pymalloc) {
        return "Avoid keeping a few objects out of a large batch: filter with a generator as they are made, or make "
               "the batch in a child process.";
    }
    if (allocator == AllocatorName::Jemalloc && isRedis(capture)) {
        return R"(Run "CONFIG SET activedefrag yes", with active-defrag-ignore-bytes below what is pinned. If this build refuses, restart from a snapshot.)";
    }
    if (allocator == AllocatorName::NtHeap) {
        return "Allocate short-lived blocks from a heap of their own, made with HeapCreate, and destroy it afterwards.";
    }
    return isPinnedByBlocks || allocator != AllocatorName::Glibc
               ? "To free what is pinned, allocate long-lived blocks apart from short-lived ones: before them, or from "
                 "a pool of their own."
               : "Run with MALLOC_TRIM_THRESHOLD_=131072, so that each arena shrinks as soon as its top is free.";
}

} // namespace fragscope
