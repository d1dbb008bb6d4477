#include "engine/trace/linux/elf_file.h"

#include "engine/os/linux/file_descriptor.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <gelf.h>

#include <cstring>

namespace fragscope {

namespace fs = std::filesystem;

ElfFile::ElfFile(fs::path path) : path_(std::move(path)) {
    static const auto version = ::elf_version(EV_CURRENT);
    const FileDescriptor file(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (version != EV_NONE && file.get() >= 0) {
        elf_.reset(::elf_begin(file.get(), ELF_C_READ_MMAP, nullptr));
        ::elf_cntl(get(), ELF_C_FDREAD);
    }
}

int ElfFile::bits() const {
    return 32 * ::gelf_getclass(get());
}

std::vector<ElfFile::Function> ElfFile::functions() const {
    std::vector<Function> functions;
    for (Elf_Scn* section = nullptr; (section = ::elf_nextscn(get(), section)) != nullptr;) {
        GElf_Shdr header{};
        ::gelf_getshdr(section, &header);
        Elf_Data* const table =
            header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM ? ::elf_getdata(section, nullptr) : nullptr;
        GElf_Sym symbol{};
        for (int i = 0; ::gelf_getsym(table, i, &symbol); ++i) {
            const char* const name = ::elf_strptr(get(), header.sh_link, symbol.st_name);
            if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0 && symbol.st_shndx != SHN_UNDEF &&
                name) {
                functions.push_back({{symbol.st_value, symbol.st_value + symbol.st_size}, name});
            }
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

std::string ElfFile::buildId() const {
    const void* bytes = nullptr;
    const ssize_t size = get() ? ::dwelf_elf_gnu_build_id(get(), &bytes) : 0;
    return fmt::format("{:02x}",
                       fmt::join(std::span(static_cast<const std::uint8_t*>(bytes), std::max<ssize_t>(size, 0)), ""));
}

ElfFile ElfFile::debugFile() const {
    const fs::path root = "/usr/lib/debug";
    const std::string id = buildId();
    std::vector<fs::path> places;
    if (!id.empty()) {
        places.push_back(root / ".build-id" / id.substr(0, 2) / (id.substr(2) + ".debug"));
    }
    GElf_Word checksum = 0;
    if (const char* const link = get() ? ::dwelf_elf_gnu_debuglink(get(), &checksum) : nullptr) {
        const fs::path folder = path_.parent_path();
        places.insert(places.end(), {folder / link, folder / ".debug" / link, root / folder.relative_path() / link});
    }
    for (const fs::path& place : places) {
        if (ElfFile file(place); file.bits() != 0 && place != path_ && file.buildId() == id) {
            return file;
        }
    }
    return ElfFile({});
}

} // namespace fragscope
