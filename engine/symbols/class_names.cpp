#include "engine/symbols/class_names.h"

#include "engine/base/text.h"
#include "engine/symbols/symbols.h"

namespace fragscope {
namespace {

constexpr Bytes longestMangledName = 1024;
/// A name of a few hundred bytes can refer to its own parts so often that spelling it out takes gigabytes.
constexpr std::ptrdiff_t mostBackReferences = 40;

class TypeReader {
public:
    TypeReader(Bytes wordSize, const ProcessMemory& memory, const ProcessMemory& moduleFiles)
        : wordSize_(wordSize), memory_(memory), moduleFiles_(moduleFiles) {}

    std::optional<Address> wordAt(Address address) const {
        const auto word = memory_.numberAt(address, wordSize_);
        return word ? word : moduleFiles_.numberAt(address, wordSize_);
    }

    /// The mangled name in the type information at `type`.
    std::string nameOfType(Address type) const {
        const Address name = wordAt(type + wordSize_).value_or(0);
        for (const ProcessMemory* const source : {&moduleFiles_, &memory_}) {
            const std::string bytes = source->readWhilePresent({name, name + longestMangledName});
            if (const std::size_t end = bytes.find('\0'); end != std::string::npos) {
                // A star marks a class that is local to one source file.
                return bytes.starts_with('*') ? bytes.substr(1, end - 1) : bytes.substr(0, end);
            }
        }
        return {};
    }

private:
    Bytes wordSize_;
    const ProcessMemory& memory_;
    const ProcessMemory& moduleFiles_;
};

/// A class's name starts with its length, or with N (nested), S (std) or Z (local to a function).
bool mayNameAClass(std::string_view mangled) {
    constexpr std::string_view alphabet = "0123456789_$.abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return mangled.size() > 1 && mangled.find_first_of("123456789NSZ") == 0 &&
           mangled.find_first_not_of(alphabet) == std::string_view::npos;
}

} // namespace

std::optional<std::string> classWithVtable(Address vtable, Bytes wordSize, const ProcessMemory& memory,
                                           const ProcessMemory& moduleFiles) {
    // Before the table come the distance to the start of the object, and the address of the type information.
    const TypeReader reader(wordSize, memory, moduleFiles);
    if (reader.wordAt(vtable - 2 * wordSize) != 0) {
        return std::nullopt;
    }
    std::string mangled = reader.nameOfType(reader.wordAt(vtable - wordSize).value_or(0));
    if (!mayNameAClass(mangled)) {
        return std::nullopt;
    }
    if (std::ranges::count(mangled, 'S') > mostBackReferences) {
        return mangled;
    }
    const auto name = demangled(mangled);
    return name ? std::optional(replaced(replaced(*name, "(anonymous namespace)::", ""), "std::__cxx11::", "std::")
                                    .substr(0, longestMangledName))
                : std::nullopt;
}

} // namespace fragscope
