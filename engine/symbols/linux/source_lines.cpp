#include "engine/symbols/linux/source_lines.h"

#include "engine/symbols/symbols.h"

#include <dwarf.h>

#include <filesystem>

namespace fragscope {
namespace {

std::string nameOf(Dwarf_Die function) {
    Dwarf_Attribute found{};
    for (const int attribute : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
        if (const char* const name = ::dwarf_formstring(::dwarf_attr_integrate(&function, attribute, &found))) {
            return functionName(name);
        }
    }
    return {};
}

Dwarf_Word numberOf(Dwarf_Die entry, int attribute) {
    Dwarf_Attribute found{};
    Dwarf_Word number = 0;
    ::dwarf_formudata(::dwarf_attr(&entry, attribute, &found), &number);
    return number;
}

std::string fullPath(Dwarf_Die unit, const char* file) {
    Dwarf_Attribute found{};
    const char* const folder = ::dwarf_formstring(::dwarf_attr(&unit, DW_AT_comp_dir, &found));
    // A reproducible build gives a relative folder, which libdw has already put in front.
    const std::filesystem::path base = folder != nullptr && *folder == '/' ? folder : "";
    return file ? (base / file).lexically_normal().native() : std::string();
}

/// Returns the function, then the nested inlined calls that contain the address, outermost first.
std::vector<Dwarf_Die> inlinedAt(Dwarf_Die function, Address address) {
    std::vector<Dwarf_Die> chain{function};
    Dwarf_Die entry{};
    for (int status = ::dwarf_child(&function, &entry); status == 0;) {
        if (::dwarf_haspc(&entry, address) <= 0) {
            status = ::dwarf_siblingof(&entry, &entry);
            continue;
        }
        if (::dwarf_tag(&entry) == DW_TAG_inlined_subroutine) {
            chain.push_back(entry);
        }
        status = ::dwarf_child(&entry, &entry);
    }
    return chain;
}

} // namespace

SourceLines::SourceLines(Dwarf* dwarf) {
    Dwarf_CU* unit = nullptr;
    for (Dwarf_Die entry{}; ::dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &entry, nullptr) == 0;) {
        addTo(units_, entry);
    }
}

void SourceLines::addTo(Index& index, Dwarf_Die entry) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = 0; (next = ::dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
        // The linker gives discarded code the address 0.
        if (start != 0) {
            index.try_emplace(start, Scope{end, entry});
        }
    }
}

Dwarf_Die* SourceLines::find(Index& index, Address address) {
    const auto above = index.upper_bound(address);
    return above != index.begin() && address < std::prev(above)->second.end ? &std::prev(above)->second.entry : nullptr;
}

SourceLines::Index& SourceLines::functionsOf(Dwarf_Die& unit) {
    const auto [place, isNew] = functions_.try_emplace(::dwarf_dieoffset(&unit));
    if (isNew) {
        const auto add = [](Dwarf_Die* function, void* index) {
            addTo(*static_cast<Index*>(index), *function);
            return int{DWARF_CB_OK};
        };
        ::dwarf_getfuncs(&unit, add, &place->second, 0);
    }
    return place->second;
}

std::vector<Frame> SourceLines::framesAt(Address address) {
    Dwarf_Die* const unit = find(units_, address);
    if (!unit) {
        return {};
    }
    Dwarf_Line* const line = ::dwarf_getsrc_die(unit, address);
    int number = 0;
    ::dwarf_lineno(line, &number);
    std::vector<Frame> frames{
        {.file = fullPath(*unit, ::dwarf_linesrc(line, nullptr, nullptr)), .line = static_cast<std::uint32_t>(number)}};
    const Dwarf_Die* const function = find(functionsOf(*unit), address);
    Dwarf_Files* files = nullptr;
    ::dwarf_getsrcfiles(unit, &files, nullptr);
    for (auto chain = function ? inlinedAt(*function, address) : std::vector<Dwarf_Die>(); !chain.empty();
         chain.pop_back()) {
        frames.back().function = nameOf(chain.back());
        if (chain.size() > 1) {
            const char* const file = ::dwarf_filesrc(files, numberOf(chain.back(), DW_AT_call_file), nullptr, nullptr);
            frames.push_back({.file = fullPath(*unit, file),
                              .line = static_cast<std::uint32_t>(numberOf(chain.back(), DW_AT_call_line))});
        }
    }
    return frames;
}

} // namespace fragscope
