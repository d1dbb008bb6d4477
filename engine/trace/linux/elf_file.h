#pragma once

#include "engine/base/range.h"

#include <libelf.h>

#include <filesystem>
#include <memory>

namespace fragscope {

/// A program, a library or their debug information. One that is missing or is no ELF file holds nothing.
class ElfFile {
public:
    struct Function {
        Range range;
        /// It lives as long as the file.
        const char* symbol;
    };

    explicit ElfFile(std::filesystem::path path);

    Elf* get() const { return elf_.get(); }
    /// 0 if it holds nothing.
    int bits() const;
    /// In address order, from all of its symbol tables.
    std::vector<Function> functions() const;
    /// The file that its debug information was moved to, where gdb would look for it.
    ElfFile debugFile() const;

private:
    struct Closer {
        void operator()(Elf* elf) const { ::elf_end(elf); }
    };

    std::string buildId() const;

    std::filesystem::path path_;
    std::unique_ptr<Elf, Closer> elf_;
};

} // namespace fragscope
