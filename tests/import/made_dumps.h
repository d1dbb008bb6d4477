#pragma once

#include "engine/base/range.h"

#include <bit>
#include <map>
#include <string>

namespace fragscope::test {

/// Numbers of one width, end to end.
std::string packed(std::size_t width, std::initializer_list<std::uint64_t> numbers,
                   std::endian order = std::endian::little);

struct MadeMinidump {
    struct Module {
        Range range;
        std::string path;
    };
    struct Thread {
        std::uint32_t id = 0;
        Range stack;
    };
    struct Block {
        Range range;
        Address allocationBase = 0;
        std::uint32_t state = 0;
        std::uint32_t protect = 0;
        std::uint32_t type = 0;
    };

    std::uint16_t architecture = 0;
    std::uint32_t platform = 2;
    std::vector<Module> modules;
    std::vector<Thread> threads;
    std::vector<Block> blocks;
    static constexpr std::uint64_t contentsStart = 16 * mebibyte;
    /// As in a full dump. The contents would start at `contentsStart`.
    std::vector<Range> memory;
    /// By stream type.
    std::map<std::uint32_t, std::string> otherStreams;
    bool padsLists = false;

    std::string bytes() const;
};

/// 32-bit: app.exe at 0x400000, ntdll.dll at 0x77000000, and thread 7 with its stack below 0x200000.
MadeMinidump windowsDump();
/// The same with a list of regions that runs to 2 GiB.
MadeMinidump windowsDumpWithRegions();
/// 64-bit Linux, with modules and threads alone.
MadeMinidump crashpadDump();
/// The same with the copies of /proc.
MadeMinidump breakpadDump();

struct MadeCore {
    struct Segment {
        Range range;
        /// 4 to read, 2 to write, 1 to execute.
        std::uint32_t flags = 0;
    };
    struct File {
        Range range;
        std::uint64_t offsetInPages = 0;
        std::string path;
    };

    int bits = 64;
    std::endian order = std::endian::little;
    std::vector<Segment> segments;
    std::vector<File> files;
    /// By thread id. The lowest is the pid.
    std::map<std::uint32_t, Address> stackPointers;

    std::string bytes() const;
};

/// /bin/app at 0x400000, thread 41 on a guarded stack at 0x10001000, and thread 40 on the initial stack.
MadeCore someCore(int bits, std::endian order);

} // namespace fragscope::test
