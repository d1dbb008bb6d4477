#include "engine/base/text.h"
#include "engine/symbols/symbols.h"

namespace fragscope {
namespace {

int depthChange(char c) {
    return (std::string_view("(<{[").find(c) != std::string_view::npos ? 1 : 0) -
           (std::string_view(")>}]").find(c) != std::string_view::npos ? 1 : 0);
}

std::string_view withoutParameters(std::string_view name) {
    int depth = 0;
    for (std::size_t i = name.rfind(')'); i < name.size(); --i) {
        depth += (name[i] == ')' ? 1 : 0) - (name[i] == '(' ? 1 : 0);
        if (depth == 0) {
            return name.substr(0, i);
        }
    }
    return name;
}

/// Only a template's demangled name has a return type. From "operator" on, spaces and brackets are part of the name.
std::string_view withoutReturnType(std::string_view name) {
    std::size_t start = 0;
    int depth = 0;
    for (std::size_t i = 0; name.ends_with('>') && i < name.size(); ++i) {
        if (depth == 0 && name.substr(i).starts_with("operator")) {
            break;
        }
        depth += depthChange(name[i]);
        // The name of a lambda in a const member function contains " const::", whose space does not end a return type.
        start = depth == 0 && name[i] == ' ' && !name.substr(i).starts_with(" const::") ? i + 1 : start;
    }
    return name.substr(start);
}

} // namespace

std::string functionName(const char* symbol) {
    const std::string_view whole = symbol;
    // The compiler adds a suffix after "." to a function's parts and copies. The linker adds a version after "@".
    std::string bare(whole.substr(0, whole.find_first_of(whole.starts_with("_Z") ? ".@" : "@")));
    if (!bare.starts_with("_Z")) {
        for (const char* const suffix : {".cold", ".constprop", ".isra", ".part", ".lto_priv", ".llvm"}) {
            bare.resize(std::min(bare.size(), bare.find(suffix)));
        }
        return replaced(bare, "`anonymous namespace'::", ""); // As a PDB spells it.
    }
    const auto name = demangled(bare);
    return name ? replaced(withoutReturnType(withoutParameters(*name)), "(anonymous namespace)::", "") : bare;
}

} // namespace fragscope
