#include "tests/import/made_dumps.h"

namespace fragscope::test {
namespace {

constexpr Bytes page = 4 * kibibyte;

std::string padded(std::string bytes, std::size_t size) {
    bytes.resize(size);
    return bytes;
}

std::string utf16(std::string_view ascii) {
    std::string bytes;
    for (const char c : ascii) {
        bytes += {c, '\0'};
    }
    return bytes;
}

std::string regionList(std::span<const MadeMinidump::Block> blocks) {
    std::string list = packed(4, {16, 48}) + packed(8, {blocks.size()});
    for (const auto& [range, base, state, protect, type] : blocks) {
        list += packed(8, {range.start, base, protect, range.size()}) + packed(4, {state, protect, type, 0});
    }
    return list;
}

std::string notesOf(const MadeCore& core) {
    const std::size_t word = core.bits / 8;
    std::string notes;
    const auto add = [&](std::uint32_t type, const std::string& content) {
        notes += packed(4, {5, content.size(), type}, core.order) + padded("CORE", 8) +
                 padded(content, alignUp(content.size(), 4));
    };
    const std::uint32_t pid = core.stackPointers.empty() ? 1 : core.stackPointers.begin()->first;
    add(3, std::string(3 * word, '\0') + packed(4, {pid, 0, 0, 0}, core.order) + padded("app", 16) +
               padded("app --serve", 80));
    for (const auto& [id, stackPointer] : core.stackPointers) {
        // PowerPC comes in both bitnesses and byte orders. Its second register is the stack pointer.
        add(1, padded(std::string(16 + 2 * word, '\0') + packed(4, {id}, core.order), 32 + 10 * word) +
                   packed(word, {0, stackPointer}, core.order));
    }
    std::string files = packed(word, {core.files.size(), page}, core.order);
    std::string paths;
    for (const MadeCore::File& file : core.files) {
        files += packed(word, {file.range.start, file.range.end, file.offsetInPages}, core.order);
        paths += file.path + '\0';
    }
    add(0x46494c45, files + paths);
    return notes;
}

} // namespace

std::string packed(std::size_t width, std::initializer_list<std::uint64_t> numbers, std::endian order) {
    std::string bytes;
    for (const std::uint64_t number : numbers) {
        for (std::size_t i = 0; i < width; ++i) {
            bytes += static_cast<char>(number >> 8 * (order == std::endian::big ? width - 1 - i : i));
        }
    }
    return bytes;
}

std::string MadeMinidump::bytes() const {
    constexpr std::size_t headerSize = 32;
    const std::size_t countSize = padsLists ? 8 : 4;
    std::string body;
    std::map<std::uint32_t, std::string> streams = otherStreams;
    streams[7] = padded(padded(packed(2, {architecture}), 20) + packed(4, {platform}), 56);
    streams[4] = packed(countSize, {modules.size()});
    for (const Module& module : modules) {
        streams[4] +=
            padded(packed(8, {module.range.start}) + packed(4, {module.range.size(), 0, 0, headerSize + body.size(),
                                                                0xfeef04bd, 0, 0x10002, 0x30004}),
                   108);
        body += packed(4, {2 * module.path.size()}) + utf16(module.path);
    }
    streams[3] = packed(countSize, {threads.size()});
    for (const Thread& thread : threads) {
        streams[3] += padded(packed(8, {thread.id, 0, 0, thread.stack.start, thread.stack.size()}), 48);
    }
    if (!blocks.empty()) {
        streams[16] = regionList(blocks);
    }
    streams[9] = packed(8, {memory.size(), contentsStart});
    for (const Range range : memory) {
        streams[9] += packed(8, {range.start, range.size()});
    }
    std::string directory;
    for (const auto& [type, content] : streams) {
        directory += packed(4, {type, content.size(), headerSize + body.size()});
        body += content;
    }
    return "MDMP" + packed(4, {0xa793, streams.size(), headerSize + body.size(), 0, 1'700'000'000, 0, 0}) + body +
           directory;
}

MadeMinidump windowsDump() {
    return {.modules = {{{0x400000, 0x403000}, R"(C:\app\app.exe)"},
                        {{0x77000000, 0x77010000}, R"(C:\Windows\System32\ntdll.dll)"}},
            .threads = {{7, {0x1ff800, 0x200000}}}};
}

MadeMinidump windowsDumpWithRegions() {
    constexpr std::uint32_t commit = 0x1000;
    constexpr std::uint32_t reserve = 0x2000;
    constexpr std::uint32_t free = 0x10000;
    constexpr std::uint32_t own = 0x20000;
    constexpr std::uint32_t image = 0x1000000;
    MadeMinidump dump = windowsDump();
    dump.blocks = {{{0, 0x100000}, 0, free},
                   {{0x100000, 0x1fe000}, 0x100000, reserve, 0, own},
                   {{0x1fe000, 0x1ff000}, 0x100000, commit, 0x104, own},
                   {{0x1ff000, 0x200000}, 0x100000, commit, 0x04, own},
                   {{0x200000, 0x400000}, 0, free},
                   {{0x400000, 0x401000}, 0x400000, commit, 0x02, image},
                   {{0x401000, 0x403000}, 0x400000, commit, 0x20, image},
                   {{0x403000, 0x77000000}, 0, free},
                   {{0x77000000, 0x77010000}, 0x77000000, commit, 0x20, image},
                   {{0x77010000, 0x7fff0000}, 0, free}};
    return dump;
}

MadeMinidump crashpadDump() {
    return {.architecture = 9,
            .platform = 0x8201,
            .modules = {{{0x400000, 0x401234}, "/bin/app"}},
            .threads = {{40, {0x7ffc00020800, 0x7ffc00021000}}, {41, {0x7f0000100800, 0x7f0000101000}}}};
}

MadeMinidump breakpadDump() {
    MadeMinidump dump = crashpadDump();
    dump.otherStreams = {
        {0x47670009, "00400000-00402000 r-xp 00000000 08:01 5 /bin/app\n"
                     "7f0000000000-7f0000001000 ---p 00000000 00:00 0\n"
                     "7f0000001000-7f0000101000 rw-p 00000000 00:00 0\n"
                     "7ffc00000000-7ffc00021000 rw-p 00000000 00:00 0 [stack]\n"},
        {0x47670004, "Name:\tapp\nTgid:\t40\nVmData:\t    1024 kB\nThreads:\t2\n"},
        {0x47670006, std::string("app\0--serve\0", 12)},
        {0x4d7a0003, "Max stack size  8388608  unlimited  bytes\nMax address space  unlimited  unlimited  bytes\n"}};
    return dump;
}

std::string MadeCore::bytes() const {
    const std::size_t word = bits / 8;
    const std::size_t headerSize = 40 + 3 * word;
    const std::size_t entrySize = 8 + 6 * word;
    const std::size_t count = segments.size() + 1;
    const auto entry = [&](std::uint32_t type, std::uint32_t flags, Bytes offset, Address start, Bytes fileSize,
                           Bytes size) {
        return bits == 32
                   ? packed(4, {type, offset, start, 0, fileSize, size, flags, page}, order)
                   : packed(4, {type, flags}, order) + packed(8, {offset, start, 0, fileSize, size, page}, order);
    };
    const std::string section = padded(std::string(12 + 4 * word, '\0') + packed(4, {count}, order), 64);
    const std::string notes = notesOf(*this);
    const Bytes tableStart = headerSize + section.size();
    std::string file = padded("\177ELF" + packed(1, {word / 4, order == std::endian::big ? 2U : 1U, 1}), 16) +
                       packed(2, {4, bits == 32 ? 20U : 21U}, order) + packed(4, {1}, order) +
                       packed(word, {0, tableStart, headerSize}, order) + packed(4, {0}, order) +
                       packed(2, {headerSize, entrySize, std::min<std::size_t>(count, 0xffff), 64, 1, 0}, order) +
                       section;
    file += entry(4, 0, tableStart + count * entrySize, 0, notes.size(), 0);
    for (const Segment& segment : segments) {
        file += entry(1, segment.flags, 0, segment.range.start, 0, segment.range.size());
    }
    return file + notes;
}

MadeCore someCore(int bits, std::endian order) {
    const Address stack = bits == 32 ? 0xbff00000 : 0x7ffc00000000;
    return {bits,
            order,
            {{{0x400000, 0x402000}, 5},
             {{0x402000, 0x403000}, 6},
             {{0x10000000, 0x10001000}, 0},
             {{0x10001000, 0x10101000}, 6},
             {{stack, stack + 0x21000}, 6}},
            {{{0x400000, 0x402000}, 0, "/bin/app"},
             {{0x402000, 0x403000}, 2, "/bin/app"},
             {{0x500000, 0x504000}, 3, "/srv/data"}},
            {{40, stack + 0x20000}, {41, 0x10100000}}};
}

} // namespace fragscope::test
