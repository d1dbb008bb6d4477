#include "engine/scan/linux/mapped_files.h"

#include "engine/model/limits.h"

#include <elf.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <cstring>
#include <memory>

namespace fragscope {
namespace {

constexpr std::string_view deletedSuffix = " (deleted)";

std::string mapFilesEntry(const Mapping& mapping) {
    return fmt::format("map_files/{:x}-{:x}", mapping.range.start, mapping.range.end);
}

/// Compares only the inode, since on overlayfs and btrfs, maps and stat report different devices.
bool isTheMappedFile(const ProcDir& task, const std::string& path, const Backing& backing) {
    struct stat found{};
    return ::fstatat(task.descriptor(), path.c_str(), &found, 0) == 0 && S_ISREG(found.st_mode) &&
           found.st_ino == backing.inode;
}

template <typename T>
bool readExactly(const ByteSource& file, Bytes offset, std::span<T> values) {
    const std::string bytes = file.read(offset, values.size_bytes());
    std::ranges::copy(std::as_bytes(std::span(bytes)), std::as_writable_bytes(values).begin());
    return bytes.size() == values.size_bytes();
}

template <typename FileHeader, typename ProgramHeader>
std::optional<std::vector<LoadSegment>> readElfSegments(const ByteSource& file) {
    FileHeader header{};
    if (!readExactly(file, 0, std::span(&header, 1)) || header.e_phentsize != sizeof(ProgramHeader)) {
        return std::nullopt;
    }
    std::vector<ProgramHeader> entries(header.e_phnum);
    if (!readExactly(file, header.e_phoff, std::span(entries))) {
        return std::nullopt;
    }
    std::vector<LoadSegment> segments;
    for (const ProgramHeader& entry : entries) {
        if (entry.p_type == PT_LOAD) {
            segments.push_back({entry.p_vaddr, entry.p_offset, entry.p_filesz, entry.p_memsz});
        }
    }
    std::ranges::sort(segments, {}, &LoadSegment::address);
    return segments;
}

} // namespace

void resolveFileNames(const ProcDir& task, ProcMaps& maps) {
    std::vector<bool> seen(maps.backings.size());
    for (const Mapping& mapping : maps.mappings) {
        if (mapping.isNameless() || seen[mapping.backing]) {
            continue;
        }
        seen[mapping.backing] = true;
        Backing& backing = maps.backings[mapping.backing];
        if (!backing.isFile()) {
            continue;
        }
        if (backing.name.find("\\012") != std::string::npos) {
            backing.name = task.readLink(mapFilesEntry(mapping)).value_or(backing.name);
        }
        if (backing.name.ends_with(deletedSuffix) && !isTheMappedFile(task, "root" + backing.name, backing)) {
            backing.name.resize(backing.name.size() - deletedSuffix.size());
            backing.deleted = true;
        }
    }
}

ByteSource openMappedFile(const ProcDir& task, const Mapping& mapping, const Backing& backing) {
    // Tries four paths. map_files always has the file, but needs a capability. The target's root shows its mount
    // namespace. The plain path works for a chroot. exe still leads to a program that was deleted.
    for (const std::string& path : {mapFilesEntry(mapping), "root" + backing.name, backing.name, std::string("exe")}) {
        if (auto file = isTheMappedFile(task, path, backing) ? task.open(path) : tl::unexpected(ENOENT)) {
            return {unlimited,
                    [shared = std::make_shared<FileDescriptor>(std::move(*file))](Bytes offset, std::size_t count) {
                        std::string bytes(count, '\0');
                        bytes.resize(shared->readAt(offset, std::as_writable_bytes(std::span(bytes))).value_or(0));
                        return bytes;
                    }};
        }
    }
    return {};
}

std::optional<std::vector<LoadSegment>> segmentsOf(const ByteSource& file) {
    std::array<char, EI_NIDENT> start{};
    // Wine loads Windows programs, which are images too. Returning nullopt lets findImages go by adjacent mappings.
    if (!readExactly(file, 0, std::span<char>(start)) || std::memcmp(start.data(), "MZ", 2) == 0) {
        return std::nullopt;
    }
    if (std::memcmp(start.data(), ELFMAG, SELFMAG) != 0) {
        return std::vector<LoadSegment>();
    }
    return start[EI_CLASS] == ELFCLASS32 ? readElfSegments<Elf32_Ehdr, Elf32_Phdr>(file)
                                         : readElfSegments<Elf64_Ehdr, Elf64_Phdr>(file);
}

} // namespace fragscope
