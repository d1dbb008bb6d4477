#pragma once

#include <link.h>

#include <cstdint>
#include <span>

namespace fragscope::hook {

// The hook reads the loader's tables itself. Before glibc 2.34, dlsym is in a library that the program may not have.

/// A loaded ELF file. It is valid only inside forEachModule().
class LoadedModule {
public:
    using Segment = ElfW(Phdr);
    using Symbol = ElfW(Sym);

    explicit LoadedModule(const dl_phdr_info& info) : info_(info) {}

    /// What the loader added to the addresses in the file.
    std::uintptr_t bias() const { return info_.dlpi_addr; }
    /// Empty for the program itself.
    const char* name() const;
    std::span<const Segment> segments() const { return {info_.dlpi_phdr, info_.dlpi_phnum}; }
    /// The segment of this type that holds the address, or null.
    const Segment* segmentAt(ElfW(Word) type, const void* address) const;
    /// The address of the first segment of this type, or 0.
    std::uintptr_t addressOf(ElfW(Word) type) const;

    /// A number from the dynamic section, or 0.
    std::uintptr_t number(std::intptr_t tag) const;
    /// A table that the dynamic section points to, or null.
    template <typename Entry>
    Entry* table(std::intptr_t tag) const {
        // The loader has added the bias, unless the section is read-only.
        const std::uintptr_t value = number(tag);
        return at<Entry>(value == 0 || value >= bias() ? value : value + bias());
    }
    /// The default version of an exported symbol, or null.
    Symbol* definitionOf(const char* name) const;

    template <typename Value>
    static Value* at(std::uintptr_t address) {
        return reinterpret_cast<Value*>(address); // NOLINT(performance-no-int-to-ptr)
    }

private:
    bool isDefinition(std::uint32_t index, const char* name) const;

    const dl_phdr_info& info_;
};

using ModuleVisitor = int (*)(dl_phdr_info*, std::size_t, void*);
void walkModules(ModuleVisitor visit, void* state);

/// Calls `visit` for each module in load order, until it returns true. No module comes or goes meanwhile, and no other
/// thread is in this function. It may be nested.
template <typename Visitor>
void forEachModule(Visitor visit) {
    walkModules([](dl_phdr_info* info, std::size_t,
                   void* state) { return (*static_cast<Visitor*>(state))(LoadedModule(*info)) ? 1 : 0; },
                &visit);
}

/// Holds off forEachModule() around a fork, whose child would otherwise inherit a lock that nobody will release.
void pauseModuleWalks();
void resumeModuleWalks(bool isChild);

struct ModulePlace {
    /// 0 if the address is in no module.
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    std::uintptr_t bias = 0;
    const char* name = "";
};

/// Takes no lock from glibc 2.35 on, once findModuleFinder() has run.
ModulePlace moduleAt(const void* address);
void findModuleFinder();

} // namespace fragscope::hook
