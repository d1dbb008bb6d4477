#include "engine/trace/hook/linux/originals.h"

#include "engine/trace/hook/linux/modules.h"

#include <algorithm>
#include <array>

namespace fragscope::hook {
namespace {

constinit std::uintptr_t glibc = 0;
constinit std::array<std::uintptr_t, 6> allocatorModules{};
constinit bool hasOtherAllocator = false;

template <typename Code>
std::uintptr_t moduleOf(Code* code) {
    return moduleAt(reinterpret_cast<const void*>(code)).start;
}

bool isTheHook(const LoadedModule& module) {
    return module.segmentAt(PT_LOAD, &original) != nullptr;
}

template <typename Function>
void find(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(findOriginal(name));
}

} // namespace

void* findOriginal(const char* name) {
    void* found = nullptr;
    bool isPastTheHook = !isInterposed;
    forEachModule([&](const LoadedModule& module) {
        const bool isSearched = isPastTheHook && *module.name() != '\0' && !isTheHook(module);
        isPastTheHook = isPastTheHook || isTheHook(module);
        if (const LoadedModule::Symbol* const symbol = isSearched ? module.definitionOf(name) : nullptr) {
            const std::uintptr_t address = module.bias() + symbol->st_value;
            found = ELF32_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? LoadedModule::at<void*()>(address)()
                                                                    : LoadedModule::at<void>(address);
        }
        return found != nullptr;
    });
    return found;
}

void findThreadOriginals() {
    find(original.initAttributes, "pthread_attr_init");
    find(original.getStack, "pthread_attr_getstack");
    find(original.getStackSize, "pthread_attr_getstacksize");
    find(original.getGuardSize, "pthread_attr_getguardsize");
    find(original.pthreadCreate, "pthread_create");
    find(original.dlclose, "dlclose");
}

void findOriginals() {
    constexpr const char* signOfGlibc = "gnu_get_libc_version";
    findModuleFinder();
    forEachModule([](const LoadedModule& module) {
        isInterposed = isTheHook(module);
        return isInterposed || module.definitionOf(signOfGlibc) != nullptr;
    });
    find(original.mmap, "mmap");
    find(original.mmap64, findOriginal("mmap64") ? "mmap64" : "mmap");
    find(original.munmap, "munmap");
    find(original.mremap, "mremap");
    find(original.mprotect, "mprotect");
    find(original.brk, "brk");
    find(original.sbrk, "sbrk");
    find(original.malloc, "malloc");
    find(original.calloc, "calloc");
    find(original.realloc, "realloc");
    find(original.free, "free");
    find(original.memalign, "memalign");
    find(original.alignedAlloc, "aligned_alloc");
    find(original.posixMemalign, "posix_memalign");
    find(original.valloc, "valloc");
    find(original.pvalloc, "pvalloc");
    find(original.fork, "fork");
    find(original.system, "system");
    find(original.popen, "popen");
    find(original.spawn, "posix_spawn");
    find(original.spawnFromPath, "posix_spawnp");
    find(original.execve, "execve");
    find(original.execvpe, "execvpe");
    find(original.exitAtOnce, "_exit");
    findThreadOriginals();

    glibc = moduleOf(findOriginal(signOfGlibc));
    allocatorModules = {moduleOf(original.malloc),   moduleOf(original.calloc),        moduleOf(original.realloc),
                        moduleOf(original.memalign), moduleOf(original.posixMemalign), glibc};
    hasOtherAllocator = std::ranges::any_of(allocatorModules, [](std::uintptr_t module) { return module != glibc; });
    // The hook counts as an allocator module, because an allocator's tail call seems to come from the hook.
    allocatorModules.back() = moduleOf(findOriginals);
}

bool isInGlibc(const void* code) {
    return moduleOf(code) == glibc;
}

bool isInOtherAllocator(const void* code) {
    const std::uintptr_t module = hasOtherAllocator ? moduleOf(code) : glibc;
    return module != glibc && std::ranges::count(allocatorModules, module) > 0;
}

} // namespace fragscope::hook
