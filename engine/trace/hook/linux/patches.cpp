#include "engine/trace/hook/linux/patches.h"

#include "engine/trace/hook/linux/held_signals.h"
#include "engine/trace/hook/linux/kept_errno.h"
#include "engine/trace/hook/linux/modules.h"
#include "engine/trace/hook/linux/originals.h"

#include <linux/futex.h>

namespace fragscope::hook {
namespace {

/// The functions of exports.map that stand in for another.
constexpr std::array hookedNames{
    "malloc",         "calloc",  "realloc", "reallocarray", "free",         "memalign", "aligned_alloc",
    "valloc",         "pvalloc", "mmap",    "mmap64",       "munmap",       "mremap",   "posix_memalign",
    "mprotect",       "brk",     "sbrk",    "posix_spawn",  "posix_spawnp", "fork",     "system",
    "pthread_create", "popen",   "dlclose", "_exit",        "_Exit",        "execve",   "execv",
    "execvp",         "execvpe", "execl",   "execlp",       "execle",       "execveat", "fexecve"};

/// The addresses of one function: the original's and the hook's.
using Pair = std::array<std::uintptr_t, 2>;
constinit std::array<Pair, hookedNames.size()> pairs{};

// Adding zero to a futex tells whether it can be written, and changes nothing.
bool isWritable(void* address) {
    int unused = 0;
    return ::syscall(SYS_futex, &unused, FUTEX_WAKE_OP | FUTEX_PRIVATE_FLAG, 0, nullptr, address,
                     FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
}

/// Exchanges a word of a module. A read-only segment is unprotected as a whole, which keeps it one mapping.
void exchange(const LoadedModule& module, std::uintptr_t& word, std::uintptr_t from, std::uintptr_t to) {
    const LoadedModule::Segment* const loaded = module.segmentAt(PT_LOAD, &word);
    const LoadedModule::Segment* const sealed = module.segmentAt(PT_GNU_RELRO, &word);
    const auto page = static_cast<std::uintptr_t>(inPages(1));
    const auto startOf = [&](const LoadedModule::Segment& each) {
        return (module.bias() + each.p_vaddr) / page * page;
    };
    const auto endOf = [&](const LoadedModule::Segment& each) { return module.bias() + each.p_vaddr + each.p_memsz; };
    // The loader seals only the whole pages of that segment.
    const std::uintptr_t sealedEnd = sealed ? endOf(*sealed) / page * page : 0;
    const bool isSealed = reinterpret_cast<std::uintptr_t>(&word) < sealedEnd;
    if (!isSealed && (loaded->p_flags & PF_W) != 0) {
        std::atomic_ref(word).compare_exchange_strong(from, to);
        return;
    }
    const std::uintptr_t start = startOf(isSealed ? *sealed : *loaded);
    const std::uintptr_t size = (isSealed ? sealedEnd : endOf(*loaded)) - start;
    const int protection = PROT_READ | ((loaded->p_flags & PF_X) != 0 ? PROT_EXEC : 0);
    // If it can be written, another thread is still loading the module, and would fault once it was protected here.
    if (!isWritable(&word) && ::syscall(SYS_mprotect, start, size, protection | PROT_WRITE) == 0) {
        std::atomic_ref(word).compare_exchange_strong(from, to);
        ::syscall(SYS_mprotect, start, size, protection);
    }
}

/// Changes what the loader will bind from now on: lazy calls, new modules and dlsym.
void redirectExports(const LoadedModule& module, std::size_t from, std::size_t to) {
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        LoadedModule::Symbol* const symbol = pairs[i][0] != 0 ? module.definitionOf(hookedNames[i]) : nullptr;
        if (symbol && module.bias() + symbol->st_value == pairs[i][from]) {
            exchange(module, reinterpret_cast<std::uintptr_t&>(symbol->st_value), symbol->st_value,
                     pairs[i][to] - module.bias());
        }
    }
}

/// Changes what the loader has bound already. A relocation starts with its place, and then has its symbol's index.
void redirectImports(const LoadedModule& module, std::size_t from, std::size_t to) {
    const auto redirect = [&](std::intptr_t tableTag, std::intptr_t sizeTag, bool hasAddends) {
        const std::span words(module.table<const std::uintptr_t>(tableTag), module.number(sizeTag) / sizeof(void*));
        for (std::size_t i = 0; i + 1 < words.size(); i += hasAddends ? 3 : 2) {
            auto* const slot = LoadedModule::at<std::uintptr_t>(module.bias() + words[i]);
            if (words[i + 1] >> (sizeof(void*) == 8 ? 32 : 8) == 0 || words[i] % sizeof(void*) != 0) {
                continue;
            }
            const auto* const pair = std::ranges::find(pairs, *slot, [from](const Pair& each) { return each[from]; });
            if (*slot != 0 && pair != pairs.end()) {
                exchange(module, *slot, (*pair)[from], (*pair)[to]);
            }
        }
    };
    redirect(DT_RELA, DT_RELASZ, true);
    redirect(DT_REL, DT_RELSZ, false);
    redirect(DT_JMPREL, DT_PLTRELSZ, module.number(DT_PLTREL) == DT_RELA);
}

// The loader is left alone: it calls free() with its list of modules half changed.
void redirectAll(std::size_t from, std::size_t to) {
    for (const auto redirect : {redirectExports, redirectImports}) {
        forEachModule([=](const LoadedModule& module) {
            if (module.segmentAt(PT_LOAD, &original) == nullptr && module.definitionOf("_rtld_global") == nullptr) {
                redirect(module, from, to);
            }
            return false;
        });
    }
}

void findPairs(const LoadedModule& hook) {
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        // Once an export is redirected, a second search would find the hook.
        if (void* const function = pairs[i][0] == 0 ? findOriginal(hookedNames[i]) : nullptr) {
            pairs[i] = {reinterpret_cast<std::uintptr_t>(function),
                        hook.bias() + hook.definitionOf(hookedNames[i])->st_value};
        }
    }
}

} // namespace

// No event is sent until every module is patched, or a block could be seen allocated and not seen freed.
void patchAndConnect(Ring& ring) {
    forEachModule([&ring](const LoadedModule& module) {
        if (module.segmentAt(PT_LOAD, &original) == nullptr) {
            return false;
        }
        connection.options = 0;
        if (!isInterposed) {
            findPairs(module);
            redirectAll(0, 1);
        }
        connect(ring);
        mayUnpatch = !isInterposed;
        return true;
    });
}

[[gnu::noinline]] void unpatch() {
    const KeptErrno kept;
    const HeldSignals held;
    forEachModule([](const LoadedModule&) {
        if (mayUnpatch && !stillHasTracer()) {
            mayUnpatch = false;
            redirectAll(1, 0);
        }
        return true;
    });
}

} // namespace fragscope::hook
