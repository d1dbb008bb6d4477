#include "engine/trace/hook/linux/modules.h"

#include "engine/trace/hook/system.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/auxv.h>

#include <algorithm>

namespace fragscope::hook {
namespace {

/// The start of glibc's dl_find_object, which older headers lack.
struct FoundObject {
    std::uint64_t flags = 0;
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    const link_map* map = nullptr;
    std::uintptr_t unwindTable = 0;
    /// Only on 32-bit x86.
    std::uintptr_t offsetTable = 0;
};

using ObjectFinder = int(const void*, void*);
constinit ObjectFinder* findObject = nullptr;

constexpr int mostNapsAtAFork = 1000;
constinit std::atomic<int> walksUnderWay = 0;
constinit std::atomic<int> forksUnderWay = 0;
constinit thread_local bool isForking = false;

// Not strcmp, which a sanitizer replaces with one that may not be ready yet.
bool areEqual(const char* left, const char* right) {
    while (*left != '\0' && *left == *right) {
        ++left;
        ++right;
    }
    return *left == *right;
}

ModulePlace placeOf(const LoadedModule& module) {
    ModulePlace place{UINTPTR_MAX, 0, module.bias(), module.name()};
    for (const LoadedModule::Segment& segment : module.segments()) {
        if (segment.p_type == PT_LOAD) {
            place.start = std::min<std::uintptr_t>(place.start, (module.bias() + segment.p_vaddr) / 4096 * 4096);
            place.end = std::max<std::uintptr_t>(place.end, module.bias() + segment.p_vaddr + segment.p_memsz);
        }
    }
    return place;
}

template <typename Visitor>
void withModuleAt(const void* address, const Visitor& visit) {
    forEachModule([&](const LoadedModule& module) {
        const bool holdsIt = module.segmentAt(PT_LOAD, address) != nullptr;
        if (holdsIt) {
            visit(module);
        }
        return holdsIt;
    });
}

} // namespace

// musl, unlike glibc, gives the program a name.
const char* LoadedModule::name() const {
    return reinterpret_cast<std::uintptr_t>(info_.dlpi_phdr) == ::getauxval(AT_PHDR) ? "" : info_.dlpi_name;
}

const LoadedModule::Segment* LoadedModule::segmentAt(ElfW(Word) type, const void* address) const {
    const auto found = std::ranges::find_if(segments(), [&](const Segment& segment) {
        return segment.p_type == type &&
               reinterpret_cast<std::uintptr_t>(address) - bias() - segment.p_vaddr < segment.p_memsz;
    });
    return found == segments().end() ? nullptr : &*found;
}

std::uintptr_t LoadedModule::addressOf(ElfW(Word) type) const {
    const auto found = std::ranges::find(segments(), type, &Segment::p_type);
    return found == segments().end() ? 0 : bias() + found->p_vaddr;
}

std::uintptr_t LoadedModule::number(std::intptr_t tag) const {
    for (const auto* entry = at<ElfW(Dyn)>(addressOf(PT_DYNAMIC)); entry && entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == tag) {
            return entry->d_un.d_val;
        }
    }
    return 0;
}

bool LoadedModule::isDefinition(std::uint32_t index, const char* name) const {
    constexpr ElfW(Versym) isHidden = 0x8000;
    const Symbol& symbol = table<Symbol>(DT_SYMTAB)[index];
    const auto* const versions = table<ElfW(Versym)>(DT_VERSYM);
    return symbol.st_shndx != SHN_UNDEF && (versions == nullptr || (versions[index] & isHidden) == 0) &&
           areEqual(table<char>(DT_STRTAB) + symbol.st_name, name);
}

LoadedModule::Symbol* LoadedModule::definitionOf(const char* name) const {
    if (const auto* const header = table<std::uint32_t>(DT_GNU_HASH); header && header[0] != 0) {
        std::uint32_t hash = 5381;
        for (const char* letter = name; *letter != '\0'; ++letter) {
            hash = hash * 33 + static_cast<unsigned char>(*letter);
        }
        const std::uint32_t* const buckets = header + 4 + header[2] * (sizeof(void*) / 4);
        for (std::uint32_t index = buckets[hash % header[0]]; index != 0; ++index) {
            // The lowest bit marks the end of a chain.
            const std::uint32_t stored = buckets[header[0] + index - header[1]];
            if ((stored | 1) == (hash | 1) && isDefinition(index, name)) {
                return table<Symbol>(DT_SYMTAB) + index;
            }
            if (stored % 2 == 1) {
                break;
            }
        }
    } else if (const auto* const older = table<std::uint32_t>(DT_HASH)) {
        // So few modules have only this table that it serves just for its count of symbols.
        for (std::uint32_t index = 1; index < older[1]; ++index) {
            if (isDefinition(index, name)) {
                return table<Symbol>(DT_SYMTAB) + index;
            }
        }
    }
    return nullptr;
}

void walkModules(ModuleVisitor visit, void* state) {
    static constinit thread_local int depth = 0;
    ++walksUnderWay;
    for (int left = mostNapsAtAFork; forksUnderWay > 0 && !isForking && depth == 0 && left > 0; --left) {
        --walksUnderWay;
        nap();
        ++walksUnderWay;
    }
    ++depth;
    ::dl_iterate_phdr(visit, state);
    --depth;
    --walksUnderWay;
}

void pauseModuleWalks() {
    isForking = true;
    ++forksUnderWay;
    for (int left = mostNapsAtAFork; walksUnderWay > 0 && left > 0; --left) {
        nap();
    }
}

void resumeModuleWalks(bool isChild) {
    isForking = false;
    if (isChild) {
        forksUnderWay = walksUnderWay = 0;
    } else {
        --forksUnderWay;
    }
}

ModulePlace moduleAt(const void* address) {
    ModulePlace place;
    if (findObject == nullptr) {
        withModuleAt(address, [&](const LoadedModule& module) { place = placeOf(module); });
    } else if (std::array<FoundObject, 4> room; findObject(address, room.data()) == 0) {
        place = {room[0].start, room[0].end, room[0].map->l_addr, room[0].map->l_name};
    }
    return place;
}

void findModuleFinder() {
    forEachModule([](const LoadedModule& module) {
        const LoadedModule::Symbol* const symbol = module.definitionOf("_dl_find_object");
        findObject = symbol ? LoadedModule::at<ObjectFinder>(module.bias() + symbol->st_value) : nullptr;
        return symbol != nullptr;
    });
}

} // namespace fragscope::hook

// The unwinder that is linked in calls these two if it was built for a recent glibc. They are not exported.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
#if __GLIBC_PREREQ(2, 35)
extern "C" [[gnu::used]] int _dl_find_object(void* address, dl_find_object* result) noexcept {
    using namespace fragscope::hook;
    if (findObject != nullptr) {
        return findObject(address, result);
    }
    FoundObject found;
    withModuleAt(address, [&](const LoadedModule& module) {
        found = {.start = placeOf(module).start,
                 .end = placeOf(module).end,
                 .unwindTable = module.addressOf(PT_GNU_EH_FRAME),
                 .offsetTable = reinterpret_cast<std::uintptr_t>(module.table<char>(DT_PLTGOT))};
    });
    __builtin_memcpy(result, &found, sizeof(found));
    return found.start != 0 ? 0 : -1;
}
#endif

// It only fills in a table of constants, which does no harm twice.
extern "C" [[gnu::used]] int pthread_once(pthread_once_t* once, void (*fill)()) {
    if (std::atomic_ref(*once).load() == 0) {
        fill();
        std::atomic_ref(*once).store(1);
    }
    return 0;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
