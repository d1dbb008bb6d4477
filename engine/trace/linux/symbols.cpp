#include "engine/trace/symbols.h"

#include "engine/analysis/traces/runtime_frames.h"
#include "engine/trace/linux/elf_file.h"
#include "engine/trace/linux/source_lines.h"

namespace fragscope {
namespace {

class ModuleSymbols {
public:
    // The runtime is never blamed, and unpacking the lines of glibc alone takes 50 ms.
    explicit ModuleSymbols(const std::string& path)
        : file_(path), debugFile_(file_.debugFile()), lines_(isRuntime({.module = path}) ? nullptr : fullest().get()),
          functions_(fullest().functions()) {
        if (functions_.empty()) {
            functions_ = file_.functions();
        }
    }

    std::vector<Frame> framesAt(Address address) {
        std::vector<Frame> frames = lines_.framesAt(address);
        frames.resize(std::max<std::size_t>(frames.size(), 1));
        // The symbol table comes first, since GCC's DWARF does not qualify the name of a static function.
        const auto above = std::ranges::upper_bound(
            functions_, address, {}, [](const ElfFile::Function& function) { return function.range.start; });
        if (above != functions_.begin() && std::prev(above)->range.contains(address)) {
            frames.back().function = functionName(std::prev(above)->symbol);
        }
        return frames;
    }

private:
    const ElfFile& fullest() const { return debugFile_.bits() != 0 ? debugFile_ : file_; }

    ElfFile file_;
    ElfFile debugFile_;
    SourceLines lines_;
    std::vector<ElfFile::Function> functions_;
};

class ElfSymbols : public Symbols {
public:
    std::vector<Frame> framesAt(const Frame& place) override {
        // The call is the instruction before the return address.
        std::vector<Frame> frames =
            modules_.try_emplace(place.module, place.module).first->second.framesAt(place.offset - 1);
        for (Frame& frame : frames) {
            frame.module = place.module;
            frame.offset = place.offset;
        }
        return frames;
    }

private:
    std::map<std::string, ModuleSymbols> modules_;
};

} // namespace

std::unique_ptr<Symbols> Symbols::create() {
    return std::make_unique<ElfSymbols>();
}

} // namespace fragscope
