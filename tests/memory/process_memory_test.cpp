#include "engine/memory/dump_memory.h"
#include "tests/support/captures.h"
#include "tests/support/property.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>

#ifdef _WIN32
#include "engine/memory/windows/live_memory.h"
#else
#include "engine/memory/linux/live_memory.h"
#endif

namespace fragscope::test {
namespace {

using testing::ElementsAre;

RC_GTEST_PROP(DumpMemory, GivesEachByteThatItHoldsAndCallsTheRestAbsent, ()) {
    std::string file;
    std::string expected(64, '\0');
    std::vector<DumpMemory::Piece> pieces;
    for (Address start = anyBetween(0, 8), size = 0; start < 56; start += size + anyBetween(0, 4)) {
        size = anyBetween(0, 8);
        pieces.push_back({{start, start + size}, file.size()});
        for (Address at = start; at < start + size; ++at) {
            file += expected[at] = static_cast<char>(at + 1);
        }
    }
    // As in a dump that is cut short.
    for (std::uint64_t cut = anyBetween(0, 3); cut > 0 && !file.empty(); --cut, file.pop_back()) {
        expected[file.back() - 1] = '\0';
    }
    const DumpMemory memory(ByteSource::viewing(file), pieces);
    const Address start = anyBetween(0, 63);
    std::string bytes(anyBetween(0, 64 - start), '?');
    const RangeSet absent(memory.read(start, bytes));
    RC_ASSERT(bytes == expected.substr(start, bytes.size()));
    RC_ASSERT(absent.size() == static_cast<Bytes>(std::ranges::count(bytes, '\0')));
    RC_ASSERT(memory.readWhilePresent({start, start + bytes.size()}) == bytes.substr(0, bytes.find('\0')));
}

TEST(LiveMemory, ReadsAChildAndSaysWhatIsNotMapped) {
    Target target;
    const Range block = target.map(2 * page);
    const Target::Library library = target.loadLibrary();
#ifdef _WIN32
    const Handle process(::OpenProcess(PROCESS_VM_READ, FALSE, target.pid()));
    const LiveMemory memory(process.get());
    EXPECT_EQ(memory.readWhilePresent({library.base, library.base + 2}), "MZ");
#else
    const LiveMemory memory =
        LiveMemory::open(ProcDir::root().value().folder(std::to_string(target.pid())).value()).value();
    EXPECT_EQ(memory.readWhilePresent({library.base, library.base + 4}), "\177ELF");
#endif
    std::string bytes(2 * page + 20, '?');
    EXPECT_EQ(memory.readWhilePresent(block), std::string(block.size(), '\0'));
// Wine keeps free addresses mapped, and reads them as zeros.
#ifndef _WIN32
    EXPECT_THAT(memory.read(block.start, bytes), ElementsAre(Range{block.end, block.end + 20}));
    EXPECT_EQ(bytes, std::string(bytes.size(), '\0'));
    EXPECT_EQ(memory.readWhilePresent({block.end - 5, block.end + 5}).size(), 5);
#endif
    EXPECT_THAT(memory.read(0, bytes), ElementsAre(Range{0, bytes.size()}));
}

} // namespace
} // namespace fragscope::test
