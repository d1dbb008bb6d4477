#include "engine/os/linux/proc_dir.h"

#include "engine/base/text.h"
#include "engine/base/units.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>

namespace fragscope {
namespace {

OrErrno<FileDescriptor> openAt(int folder, const std::string& name, int flags) {
    const int descriptor = ::openat(folder, name.c_str(), O_RDONLY | O_CLOEXEC | flags);
    if (descriptor < 0) {
        return tl::unexpected(errno);
    }
    return FileDescriptor(descriptor);
}

// Avoids readdir(), whose buffer would come from the heap of a program that is measuring itself.
template <typename Visitor>
void visitEntries(int folder, const std::string& name, const Visitor& visit) {
    const auto listing = openAt(folder, name, O_DIRECTORY);
    std::vector<char> buffer(32 * kibibyte);
    for (ssize_t size = 0;
         listing && (size = ::syscall(SYS_getdents64, listing->get(), buffer.data(), buffer.size())) > 0;) {
        for (ssize_t offset = 0; offset < size;) {
            const auto* const entry = reinterpret_cast<const dirent64*>(buffer.data() + offset);
            visit(*entry);
            offset += entry->d_reclen;
        }
    }
}

} // namespace

OrErrno<ProcDir> ProcDir::root() {
    return openAt(AT_FDCWD, "/proc", O_DIRECTORY).map([](FileDescriptor&& opened) {
        return ProcDir(std::move(opened));
    });
}

OrErrno<ProcDir> ProcDir::folder(const std::string& name) const {
    return openAt(descriptor(), name, O_DIRECTORY).map([](FileDescriptor&& opened) {
        return ProcDir(std::move(opened));
    });
}

OrErrno<FileDescriptor> ProcDir::open(const std::string& name) const {
    return openAt(descriptor(), name, O_NONBLOCK | O_NOCTTY);
}

OrErrno<std::string> ProcDir::read(const std::string& name) const {
    const auto file = open(name);
    if (!file) {
        return tl::unexpected(file.error());
    }
    std::string text;
    std::array<char, 4096> buffer{};
    for (;;) {
        const auto count = file->readAt(text.size(), std::as_writable_bytes(std::span(buffer)));
        if (!count) {
            return tl::unexpected(count.error());
        }
        if (*count == 0) {
            return text;
        }
        text.append(buffer.data(), *count);
    }
}

std::optional<std::uint64_t> ProcDir::readNumber(const std::string& name, int base) const {
    return parseNumber<std::uint64_t>(trimmed(read(name).value_or("")), base);
}

std::optional<std::string> ProcDir::readLink(const std::string& name) const {
    std::array<char, PATH_MAX> buffer{};
    const ssize_t length = ::readlinkat(descriptor(), name.c_str(), buffer.data(), buffer.size());
    return length < 0 ? std::nullopt : std::optional(std::string(buffer.data(), static_cast<std::size_t>(length)));
}

std::vector<std::string> ProcDir::foldersIn(const std::string& name) const {
    std::vector<std::string> names;
    visitEntries(descriptor(), name, [&](const dirent64& entry) {
        if (const std::string_view own = entry.d_name; entry.d_type == DT_DIR && own != "." && own != "..") {
            names.emplace_back(own);
        }
    });
    return names;
}

std::vector<std::uint32_t> ProcDir::numberedEntries(const std::string& name) const {
    std::vector<std::uint32_t> numbers;
    visitEntries(descriptor(), name, [&](const dirent64& entry) {
        if (const auto number = parseNumber<std::uint32_t>(entry.d_name)) {
            numbers.push_back(*number);
        }
    });
    std::ranges::sort(numbers);
    return numbers;
}

std::string_view wordAfter(std::string_view text, std::string_view key) {
    std::size_t at = text.find(key);
    while (at != std::string_view::npos && at != 0 && text[at - 1] != '\n') {
        at = text.find(key, at + 1);
    }
    if (at == std::string_view::npos) {
        return {};
    }
    const std::string_view rest = trimmed(text.substr(at + key.size()));
    return rest.substr(0, rest.find_first_of(" \t\n"));
}

std::optional<Bytes> kibibytesAfter(std::string_view text, std::string_view key) {
    const auto count = parseNumber<Bytes>(wordAfter(text, key));
    return count ? std::optional(*count * kibibyte) : std::nullopt;
}

} // namespace fragscope
