// Minidumps, from Windows itself and from Breakpad and Crashpad on any system.

#include "engine/base/text.h"
#include "engine/import/dumps/minidump_file.h"
#include "engine/import/reading/address_space.h"
#include "engine/import/reading/linux_text.h"
#include "engine/import/reading/windows_listing.h"
#include "engine/model/naming.h"

namespace fragscope::formats {
namespace {

constexpr Bytes dumpPage = 4 * kibibyte;
constexpr Bytes memoryInfoSize = 48;
/// Chromium raises this when memory runs out, with the size as its first parameter.
constexpr std::uint32_t outOfMemoryException = 0xe0000008;
constexpr std::uint32_t noMemoryStatus = 0xc0000017;
constexpr std::uint32_t commitLimitStatus = 0xc000012d;

struct Architecture {
    std::uint64_t code;
    int bits;
    Processor processor = Processor::Other;
};

// x86, AMD64, MIPS, PowerPC, ARM, Itanium, ARM64; then Breakpad's PowerPC 64, ARM64, MIPS64 and two RISC-Vs.
constexpr std::array<Architecture, 12> architectures{{{0, 32, Processor::X86},
                                                      {9, 64, Processor::X86},
                                                      {1, 32},
                                                      {3, 32},
                                                      {5, 32},
                                                      {6, 64},
                                                      {12, 64},
                                                      {0x8002, 64},
                                                      {0x8003, 64},
                                                      {0x8004, 64},
                                                      {0x8005, 32},
                                                      {0x8006, 64}}};

Os osOf(std::uint32_t platform) {
    constexpr std::uint32_t lastWindows = 3;
    constexpr std::uint32_t linuxItself = 0x8201;
    constexpr std::uint32_t android = 0x8203;
    if (platform <= lastWindows) {
        return Os::Windows;
    }
    return platform == linuxItself || platform == android ? Os::Linux : Os::Other;
}

Range wholePages(Range range) {
    return range.empty() ? Range{} : Range{alignDown(range.start, dumpPage), alignUp(range.end, dumpPage)};
}

class MinidumpReader {
public:
    explicit MinidumpReader(Import& import)
        : import_(import), dump_(import.bytes), modules_(dump_.modules()), threads_(dump_.threads()) {}

    void run() {
        readProcess();
        import_.result.memory = memory_;
        info_.process.os == Os::Windows ? readWindows() : readUnix();
    }

private:
    void readProcess() {
        info_.time = dump_.time();
        Process& process = info_.process;
        process.os = dump_.stream(Stream::LinuxMaps, "the copy of maps") ? Os::Linux : Os::Windows;
        if (const auto system = dump_.stream(Stream::System, "the system information")) {
            process.os = osOf(system->u32(20));
            const auto found = std::ranges::find(architectures, system->number(0, 2), &Architecture::code);
            if (found != architectures.end()) {
                process.bits = found->bits;
                processor_ = found->processor;
            }
        }
        if (const auto misc = dump_.stream(Stream::Miscellany, "the process information");
            misc && (misc->u32(4) & 1) != 0) {
            process.pid = misc->u32(8);
        }
        if (!modules_.empty()) {
            process.name = fileName(modules_.front().path, process.os);
        }
        if (!threads_.empty()) {
            info_.usage.threadCount = threads_.size();
        }
        if (const auto exception = dump_.stream(Stream::Exception, "the exception")) {
            info_.failure = failureOf(*exception);
        }
        if (const auto memory = dump_.stream(Stream::SystemMemory, "the system's memory")) {
            readCommitFigures(*memory);
        }
    }

    static std::optional<StatedFailure> failureOf(const Record& exception) {
        const std::uint32_t code = exception.u32(8);
        if (code == outOfMemoryException) {
            const bool hasSize = exception.u32(32) > 0 && Range{1, highestCeiling}.contains(exception.u64(40));
            return StatedFailure{.size = hasSize ? std::optional(exception.u64(40)) : std::nullopt};
        }
        if (code == noMemoryStatus || code == commitLimitStatus) {
            return StatedFailure{code == noMemoryStatus ? FailedStep::Allocate : FailedStep::Commit};
        }
        return std::nullopt;
    }

    /// From MINIDUMP_SYSTEM_MEMORY_INFO_1, whose figures are in pages.
    void readCommitFigures(const Record& memory) {
        constexpr Bytes figuresAt = 116;
        const auto figure = [&](Bytes index) { return memory.u64(figuresAt + 8 * index); };
        if (memory.size() >= figuresAt + 24 && figure(2) > 0 && figure(2) < highestCeiling / dumpPage &&
            figure(1) <= figure(2)) {
            info_.usage.commit = figure(1) * dumpPage;
            info_.limits.commit = figure(2) * dumpPage;
        }
    }

    void readWindows() {
        WindowsListing listing;
        listing.info = std::move(info_);
        listing.memory = memory_;
        for (const MinidumpModule& module : modules_) {
            const WindowsFile file{.path = module.path,
                                   .headers = readPeHeaders(memory_->readWhilePresent(
                                       {module.range.start, module.range.start + peHeadersSize})),
                                   .headersAreFromMemory = true,
                                   .version = module.version,
                                   .pdbSignature = module.buildId};
            if (file.headers && listing.files.empty()) {
                listing.info.process.largeAddressAware = file.headers->largeAddressAware;
            }
            listing.files.try_emplace(module.range.start, file);
        }
        for (const MinidumpThread& thread : threads_) {
            listing.threads.push_back({thread.id, thread.teb});
            if (!thread.stack.empty()) {
                listing.stackPointers.push_back({thread.id, thread.stack.start});
            }
        }
        if (!threads_.empty()) {
            listing.info.firstThreadId = threads_.front().id;
        }
        if (const auto list = dump_.stream(Stream::MemoryInfo, "the list of regions")) {
            addListedBlocks(*list, listing);
        }
        if (listing.empty()) {
            addKnownBlocks(listing);
        }
        listing.finish(import_);
    }

    void addListedBlocks(const Record& list, WindowsListing& listing) const {
        const Bytes first = list.u32(0);
        const Bytes entrySize = list.u32(4);
        if (entrySize < memoryInfoSize) {
            throw Refusal("the entries of its list of regions are too short");
        }
        list.requireEntries(first, list.u64(8), entrySize);
        for (Bytes at = first; at < first + list.u64(8) * entrySize; at += entrySize) {
            const auto range = rangeOfSize(dump_.addressAt(list, at), list.u64(at + 24));
            if (range && list.u32(at + 32) == memFree) {
                listing.addFree(*range);
            } else if (range) {
                listing.add(windowsRegion(*range, dump_.addressAt(list, at + 8), list.u32(at + 16), list.u32(at + 32),
                                          list.u32(at + 36), list.u32(at + 40)));
            }
        }
    }

    void addKnownBlocks(WindowsListing& listing) const {
        std::vector<Range> captured;
        for (const MinidumpModule& module : modules_) {
            listing.addModule(module.range, module.path);
        }
        for (const DumpMemory::Piece& piece : memory_->pieces()) {
            captured.push_back(wholePages(piece.range));
        }
        for (const Range range : outsideModules(std::move(captured))) {
            listing.add(
                {.range = range, .allocationBase = range.start, .state = State::Committed, .kind = Kind::Private});
        }
        listing.explainsGaps = true;
        listing.info.warn(
            WarningCode::UnknownFreeSpace,
            "This dump has no list of regions, so only its modules and the memory that it holds are known, and free "
            "space is not. To see it, make the dump with \"procdump -ma\", Task Manager, \".dump /ma\" in "
            "WinDbg, or the MiniDumpWithFullMemoryInfo flag.");
    }

    /// The parts of `ranges` and of the threads' stacks that no module covers.
    std::vector<Range> outsideModules(std::vector<Range> ranges) const {
        for (const MinidumpThread& thread : threads_) {
            ranges.push_back(wholePages(thread.stack));
        }
        std::vector<Range> excluded = outside(RangeSet(std::move(ranges)));
        for (const MinidumpModule& module : modules_) {
            excluded.push_back(wholePages(module.range));
        }
        std::vector<Range> kept = outside(RangeSet(std::move(excluded)));
        std::erase_if(kept, [](Range range) { return range.empty(); });
        return kept;
    }

    void readUnix() {
        LinuxListing listing;
        listing.info = std::move(info_);
        listing.processor = processor_;
        std::map<Address, std::string> buildIds;
        for (const MinidumpModule& module : modules_) {
            buildIds.try_emplace(module.range.start, module.buildId);
        }
        listing.buildIdOf = [&buildIds](const FoundImage& image) { return buildIds[image.range.start]; };
        // The text needs a variable, because the log of unreadable rows points into it.
        const std::string maps = textOf(Stream::LinuxMaps);
        for (Lines lines(maps, import_.progress); const Line* const line = lines.next();) {
            readMapsLine(*line, listing);
        }
        const std::string facts = textOf(Stream::LinuxStatus) + '\n' + textOf(Stream::LinuxLimits);
        for (Lines lines(facts, import_.progress); const Line* const line = lines.next();) {
            readProcessFact(*line, listing.info);
        }
        Process& process = listing.info.process;
        process.commandLine = trimmed(replaced(textOf(Stream::LinuxCommandLine), {"\0", 1}, " "));
        process.program = process.commandLine.substr(0, process.commandLine.find(' '));
        for (const MinidumpThread& thread : threads_) {
            // Uses the top of the stack, because Breakpad rounds the stack pointer down and it can land in the guard.
            listing.threads.push_back({.threadId = thread.id, .stackPointer = thread.stack.end - 1});
        }
        if (listing.rows().empty()) {
            addKnownMappings(listing);
        }
        listing.finish(import_);
    }

    void addKnownMappings(LinuxListing& listing) const {
        for (const MinidumpModule& module : modules_) {
            if (const Range range = wholePages(module.range); !range.empty()) {
                listing.add({.range = range, .backing = listing.backingFor(module.path), .protectionKnown = false});
            }
        }
        for (const Range stack : outsideModules({})) {
            listing.add({.range = stack, .protection = {.read = true, .write = true}});
        }
        // The dump lists no guards that would identify the stacks, so each stack's top stands in for its control block.
        for (ThreadClue& thread : listing.threads) {
            thread.controlBlock = thread.stackPointer;
        }
        listing.namesModules = true;
        listing.unlisted = outside({});
        listing.info.warn(
            WarningCode::UnknownFreeSpace,
            "This dump has no list of regions, so only its modules and stacks are known, and free space is not. "
            "To see it, open a core dump, a Breakpad minidump or a copy of /proc/PID/maps.");
    }

    std::string textOf(Stream type) const {
        auto stream = dump_.stream(type, "a copy of a file in /proc");
        return stream ? std::move(*stream).takeBytes() : std::string();
    }

    Import& import_;
    MinidumpFile dump_;
    std::vector<MinidumpModule> modules_;
    std::vector<MinidumpThread> threads_;
    std::shared_ptr<const DumpMemory> memory_ = std::make_shared<const DumpMemory>(dump_.memory());
    CaptureInfo info_;
    std::optional<Processor> processor_;
};

} // namespace

bool isMinidump(std::string_view head) {
    const bool isForm = head.starts_with("--") && contains(head, "\r\nContent-Disposition: form-data");
    return isForm || head.starts_with("MDMP");
}

void readMinidump(Import& import) {
    MinidumpReader(import).run();
}

} // namespace fragscope::formats
