#include "engine/symbols/symbols.h"

#include "engine/symbols/debug_files.h"
#include "engine/symbols/linux/source_lines.h"
#include "engine/symbols/linux/symbol_servers.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <optional>

namespace fragscope {
namespace {

/// libdwfl looks where gdb does. It uses a debug file only if the build id, or else the debug link's checksum, matches.
constexpr Dwfl_Callbacks callbacks{.find_debuginfo = ::dwfl_standard_find_debuginfo,
                                   .section_address = ::dwfl_offline_section_address};

struct Function {
    Range range;
    const char* symbol;
};

/// Sorted by address for a binary search, as libdwfl's own search reads the entire table for each address.
std::vector<Function> functionsOf(Dwfl_Module* module) {
    std::vector<Function> functions;
    for (int i = 0, count = ::dwfl_module_getsymtab(module); i < count; ++i) {
        GElf_Sym symbol{};
        GElf_Addr address = 0;
        const char* const name = ::dwfl_module_getsym_info(module, i, &symbol, &address, nullptr, nullptr, nullptr);
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0 && symbol.st_shndx != SHN_UNDEF) {
            functions.push_back({{address, address + symbol.st_size}, name});
        }
    }
    // Of the names for one address, the public one has the fewest underscores in front.
    std::ranges::stable_sort(functions, {}, [](const Function& function) {
        return std::pair(function.range.start, std::strspn(function.symbol, "_"));
    });
    functions.erase(std::ranges::unique(functions, {}, [](const Function& f) { return f.range.start; }).begin(),
                    functions.end());
    return functions;
}

class ModuleSymbols {
public:
    explicit ModuleSymbols(const std::string& path) {
        // The file is opened here, as libdwfl would block for ever on a pipe. On success, libdwfl owns the descriptor.
        if (const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK); file >= 0) {
            module_ = ::dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), file, 0, true);
            if (!module_) {
                ::close(file);
            }
        }
        ::dwfl_report_end(session_.get(), nullptr, nullptr);
        functions_ = functionsOf(module_);
    }

    bool hasLines() { return ::dwfl_module_getdwarf(module_, &dwarfBias_) != nullptr; }

    std::vector<Frame> framesAt(Address address, Symbols::Lines lines) {
        if (lines == Symbols::Lines::Wanted && !lines_) {
            lines_.emplace(::dwfl_module_getdwarf(module_, &dwarfBias_));
        }
        std::vector<Frame> frames = lines_ ? lines_->framesAt(address - dwarfBias_) : std::vector<Frame>();
        frames.resize(std::max<std::size_t>(frames.size(), 1));
        // The symbol table's name is preferred, since GCC's DWARF does not qualify the name of a static function.
        const auto above = std::ranges::upper_bound(functions_, address, {},
                                                    [](const Function& function) { return function.range.start; });
        if (above != functions_.begin() && std::prev(above)->range.contains(address)) {
            frames.back().function = functionName(std::prev(above)->symbol);
        }
        return frames;
    }

private:
    std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_{::dwfl_begin(&callbacks), ::dwfl_end};
    /// Null if the file is missing or is not an ELF file.
    Dwfl_Module* module_ = nullptr;
    std::vector<Function> functions_;
    std::optional<SourceLines> lines_;
    Dwarf_Addr dwarfBias_ = 0;
};

class ElfSymbols : public Symbols {
public:
    ElfSymbols(DebugFiles files, bool asksServers) : files_(std::move(files)), asksServers_(asksServers) {}

    std::vector<Frame> framesAt(const Frame& place, const std::string& buildId, Lines lines) override {
        std::unique_ptr<ModuleSymbols>& module = modules_[{place.module, buildId}];
        module = module ? std::move(module) : open(place.module, buildId);
        // The call is the instruction before the return address.
        std::vector<Frame> frames = module->framesAt(place.offset - 1, lines);
        for (Frame& frame : frames) {
            frame.module = place.module;
            frame.offset = place.offset;
        }
        return frames;
    }

private:
    /// The first file that has lines, or else the first file.
    std::unique_ptr<ModuleSymbols> open(const std::string& module, const std::string& buildId) {
        std::vector<std::filesystem::path> files = files_.standingFor(module, buildId);
        // libdwfl looks here by itself, but only when it has the module's own file.
        if (files.empty() && buildId.size() > 2) {
            files.emplace_back("/usr/lib/debug/.build-id/" + buildId.substr(0, 2) + '/' + buildId.substr(2) + ".debug");
        }
        // Looking for lines can mean unpacking them, so it is done only where there is a choice.
        for (std::size_t i = 0; i < files.size() && (files.size() > 1 || asksServers_); ++i) {
            if (auto symbols = std::make_unique<ModuleSymbols>(files[i]); symbols->hasLines()) {
                return symbols;
            }
        }
        const auto fetched = asksServers_ ? fetchDebugFile(buildId) : std::nullopt;
        return std::make_unique<ModuleSymbols>(fetched.value_or(files.empty() ? "" : files.front()));
    }

    DebugFiles files_;
    bool asksServers_;
    /// By path and build id.
    std::map<std::pair<std::string, std::string>, std::unique_ptr<ModuleSymbols>> modules_;
};

} // namespace

Result<std::unique_ptr<Symbols>> Symbols::create(const SymbolSources& sources) {
    return (sources.asksServers ? requireSymbolServers() : Result<void>())
        .and_then([&] { return DebugFiles::in(sources.folders); })
        .map([&](DebugFiles&& files) -> std::unique_ptr<Symbols> {
            return std::make_unique<ElfSymbols>(std::move(files), sources.asksServers);
        });
}

} // namespace fragscope
