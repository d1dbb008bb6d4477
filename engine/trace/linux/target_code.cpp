#include "engine/trace/linux/target_code.h"

#include "engine/model/naming.h"
#include "engine/symbols/export_table.h"
#include "engine/trace/hook/linux/launch.h"

#include <elfutils/libdwfl.h>

namespace fragscope {
namespace {

constexpr std::size_t deepestStackJudged = 1000;

int findNoDebugFile(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/, Dwarf_Addr /*base*/,
                    const char* /*file*/, const char* /*link*/, GElf_Word /*checksum*/, char** /*found*/) {
    return -1;
}

/// The unwind tables are in the modules themselves. Those of a deleted file are read from memory.
constexpr Dwfl_Callbacks moduleFinder{.find_elf = ::dwfl_linux_proc_find_elf, .find_debuginfo = findNoDebugFile};

} // namespace

TargetCode::TargetCode(const Capture& capture, const ProcessMemory& memory)
    : capture_(capture), memory_(memory), session_(::dwfl_begin(&moduleFinder), ::dwfl_end) {
    std::ranges::transform(capture.modules(), std::back_inserter(owners_),
                           [this](const Module& module) { return ownerOf(module); });
    const auto pid = static_cast<pid_t>(capture.process().pid.value_or(0));
    ::dwfl_linux_proc_report(session_.get(), pid);
    ::dwfl_report_end(session_.get(), nullptr, nullptr);
    // libdwfl's own callbacks read 8 bytes for a word of a 32-bit process.
    static constexpr Dwfl_Thread_Callbacks callbacks{
        .next_thread = [](Dwfl*, void*, void**) { return pid_t{0}; },
        .get_thread = [](Dwfl*, pid_t, void* self, void** threadState) { return (*threadState = self) != nullptr; },
        .memory_read =
            [](Dwfl*, Dwarf_Addr address, Dwarf_Word* word, void* state) {
                const auto& self = *static_cast<TargetCode*>(state);
                const auto number = self.memory_.numberAt(address, self.capture_.process().bits == 32 ? 4 : 8);
                *word = number.value_or(0);
                return number.has_value();
            },
        .set_initial_registers =
            [](Dwfl_Thread* thread, void* state) {
                const auto registers = static_cast<TargetCode*>(state)->registers_;
                return ::dwfl_thread_state_registers(thread, 0, static_cast<unsigned>(registers.size()),
                                                     registers.data());
            }};
    ::dwfl_attach_state(session_.get(), nullptr, pid, &callbacks, this);
}

Owner TargetCode::ownerOf(const Module& module) const {
    const std::string& path = capture_.text(module.path);
    const auto startsTheName = [name = fileName(path)](std::string_view start) { return name.starts_with(start); };
    if (std::ranges::any_of(std::array{"libc.so", "libc-2.", "libpthread", "libdl.so", "libdl-2.", "librt.so",
                                       "librt-2.", hook::hookName},
                            startsTheName)) {
        return Owner::CLibrary;
    }
    const ExportTable exports(memory_, module.range);
    if (exports.find("_rtld_global")) {
        return Owner::Loader;
    }
    if (exports.find("malloc")) {
        return path == capture_.process().program ? Owner::ProgramWithAllocator : Owner::Allocator;
    }
    return Owner::Application;
}

Owner TargetCode::ownerAt(Address address) const {
    const std::span<const Module> modules = capture_.modules();
    if (capture_.text(capture_.regionHolding(address).owner) == "[vdso]") {
        return Owner::CLibrary;
    }
    const Module* const module = itemAt(modules, address, &Module::range);
    return module ? owners_[static_cast<std::size_t>(module - modules.data())] : Owner::Unknown;
}

Address TargetCode::functionOfGlibc(std::string_view name) const {
    for (std::size_t i = 0; i < owners_.size(); ++i) {
        const Module& module = capture_.modules()[i];
        const bool isGlibc = owners_[i] == Owner::CLibrary && fileName(capture_.text(module.path)) != hook::hookName;
        if (const auto address = isGlibc ? ExportTable(memory_, module.range).find(name) : std::nullopt) {
            return *address;
        }
    }
    return 0;
}

Address TargetCode::spareCode(Bytes size) const {
    // glibc's come first, as they are never unloaded.
    for (const Owner owner : {Owner::Loader, Owner::CLibrary, Owner::Application, Owner::ProgramWithAllocator}) {
        for (std::size_t i = 0; i < owners_.size(); ++i) {
            const Range range = capture_.modules()[i].range;
            Dwarf_Addr bias = 0;
            Elf* const file = owners_[i] == owner
                                  ? ::dwfl_module_getelf(::dwfl_addrmodule(session_.get(), range.start), &bias)
                                  : nullptr;
            GElf_Phdr segment{};
            for (int index = 0; ::gelf_getphdr(file, index, &segment) != nullptr; ++index) {
                const Address start = alignUp(bias + segment.p_vaddr + segment.p_memsz, 16);
                const Region& region = capture_.regionHolding(start);
                if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 && range.contains(start - 16) &&
                    region.protection.value_or(Protection()).execute &&
                    alignUp(start, capture_.limits().pageSize) - start >= alignUp(size, 8)) {
                    return start;
                }
            }
        }
    }
    return 0;
}

std::vector<Owner> TargetCode::stackOf(std::span<const std::uint64_t> registers) {
    registers_ = registers;
    struct Walk {
        const TargetCode& code;
        std::vector<Owner> owners;
    } walk{*this};
    const auto addFrame = [](Dwfl_Frame* frame, void* state) {
        auto& [code, owners] = *static_cast<Walk*>(state);
        Dwarf_Addr address = 0;
        bool wasInterrupted = false;
        const bool isKnown = ::dwfl_frame_pc(frame, &address, &wasInterrupted) && (owners.empty() || !wasInterrupted) &&
                             owners.size() < deepestStackJudged;
        owners.push_back(isKnown ? code.ownerAt(wasInterrupted ? address : address - 1) : Owner::Unknown);
        return int{owners.back() == Owner::Unknown ? DWARF_CB_ABORT : DWARF_CB_OK};
    };
    ::dwfl_getthread_frames(session_.get(), 1, addFrame, &walk);
    return std::move(walk.owners);
}

} // namespace fragscope
