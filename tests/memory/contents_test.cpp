#include "engine/analysis/contents/texts.h"
#include "engine/analysis/contents/words.h"
#include "engine/analysis/usage/search.h"
#include "engine/memory/dump_memory.h"
#include "engine/model/naming.h"
#include "engine/symbols/source_lines.h"
#include "tests/support/captures.h"
#include "tests/support/cli.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>

#include <future>

#ifdef _WIN32
#include "engine/os/windows/system.h"
#else
#include <pthread.h>
#include <unistd.h>
#endif

namespace fragscope::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr Address dataStart = 0x100000;

std::string inUtf16(std::u16string_view text) {
    return {reinterpret_cast<const char*>(text.data()), 2 * text.size()};
}

class MemoryContents : public testing::Test {
protected:
    DumpMemory holding(std::string bytes) {
        bytes_ = std::move(bytes);
        return DumpMemory(ByteSource::viewing(bytes_), {{{dataStart, dataStart + bytes_.size()}, 0}});
    }
    std::vector<std::string> textsIn(std::string bytes, const TextSearch& search = {}) {
        found = findTexts(*capture, holding(std::move(bytes)), RangeSet({capture->limits().space()}), search, progress);
        std::vector<std::string> texts;
        std::ranges::transform(found.texts, std::back_inserter(texts), &FoundText::text);
        return texts;
    }

    CapturePtr capture = fromMaps("00100000-00200000 rw-p 00000000 00:00 0\n"
                                  "00400000-00402000 r-xp 00000000 08:01 7 /lib/libgame.so\n");
    Progress progress;
    FoundTexts found;

private:
    std::string bytes_;
};

TEST_F(MemoryContents, TextIsFoundInBothEncodingsWithItsAddress) {
    EXPECT_THAT(textsIn("\0\0short\0naïve 日本\xff\0\0"s + inUtf16(u"Привет, мир") + "\0\0ab\xc0\xafghij"s),
                ElementsAre("naïve 日本", "Привет, мир"));
    EXPECT_EQ(found.texts[0].range, (Range{dataStart + 8, dataStart + 21}));
    EXPECT_EQ(found.texts[1].encoding, Encoding::Utf16);
    EXPECT_EQ(found.read + found.absent, mebibyte + 2 * page);
}

TEST_F(MemoryContents, ASearchFindsAnyScriptAndMatchesThatSpanTwoReads) {
    EXPECT_THAT(textsIn(inUtf16(u"x 日本😀"), {.containing = "本😀"}), ElementsAre("本😀"));
    for (const Bytes edge : {64 * kibibyte, 256 * kibibyte}) {
        EXPECT_EQ(textsIn(std::string(edge - 3, 'a') + "NeedLe", {.containing = "needle"}).size(), 1) << edge;
    }
}

TEST_F(MemoryContents, ASearchThatStopsSaysWhereToGoOn) {
    std::string bytes;
    while (bytes.size() < 600 * kibibyte) {
        bytes += "nine char\0"s;
    }
    const std::size_t count = textsIn(bytes, {.mostTexts = 10}).size();
    EXPECT_EQ(found.stoppedAt, dataStart + 10 * count);
}

TEST_F(MemoryContents, WordsNameWhatTheyPointIntoAndAbsentBytesAreOneRow) {
    const DumpMemory memory = holding("\x34\x12\x40\0\x07\0\0\0"s);
    const RangeSet ranges({{dataStart, dataStart + mebibyte}});
    const MemoryExcerpt all = readWords(*capture, nullptr, memory, ranges, 0, 100, progress);
    ASSERT_EQ(all.words.size(), 3);
    EXPECT_EQ(all.words[0].pointee.value_or(Pointee()).name, "libgame.so+0x1234");
    EXPECT_FALSE(all.words[1].pointee);
    EXPECT_EQ(all.words[2].range, (Range{dataStart + 8, dataStart + mebibyte}));
    EXPECT_EQ(all.words[2].bytes, "");
    EXPECT_EQ(readWords(*capture, nullptr, memory, ranges, 0, 1, progress).next, dataStart + 4);
}

TEST(StringsCommand, FindsTextInAProcessAndRefusesASourceWithoutMemory) {
    Target target;
    const std::string name(fileName(target.loadLibrary().path));
    const Json texts = json({"strings", std::to_string(target.pid()), "--find", name}).at("strings");
    ASSERT_FALSE(texts.empty());
    EXPECT_THAT(texts[0].at("text").get<std::string>(), HasSubstr(name));
    EXPECT_THAT(complaint({"strings", FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/3.fragscope"}),
                HasSubstr("does not hold"));
}

#ifndef _WIN32
TEST(StringsCommand, LeavesAbsentPagesAbsent) {
    Target target;
    const Range range = target.map(16 * mebibyte);
    const Json report =
        json({"strings", std::to_string(target.pid()), "--within", fmt::format("{:#x}-{:#x}", range.start, range.end)});
    EXPECT_EQ(report.at("absent_bytes"), range.size());
    EXPECT_TRUE(target.scan(Detail::Pages)->pages()->within(range).empty());
}
#endif

Pid nameThisThread() {
#ifdef _WIN32
    reinterpret_cast<HRESULT(WINAPI*)(HANDLE, PCWSTR)>(reinterpret_cast<void (*)()>(::GetProcAddress(
        ::GetModuleHandleA("kernel32.dll"), "SetThreadDescription")))(::GetCurrentThread(), L"AudioMixer");
    return ::GetCurrentProcessId();
#else
    ::pthread_setname_np(::pthread_self(), "AudioMixer");
    return static_cast<Pid>(::getpid());
#endif
}

TEST(ThreadNames, NameAStackAlsoInASavedFileAndKeepItsLabel) {
    const Scratch scratch;
    save(scratch.path("file"), {{std::async(std::launch::async, [] { return scanned(nameThisThread()); }).get()}});
    const CapturePtr capture = loadAll(scratch.path("file")).front().capture;
    const std::vector<Range> matches = search(*capture, "audiomixer");
    ASSERT_EQ(matches.size(), 1);
    EXPECT_EQ(blockName(*capture, capture->regionHolding(matches.front().end - 1)), "AudioMixer");
    const Json row = rowWhere(json({"regions", scratch.path("file")}).at("regions"), "thread_name", "AudioMixer");
    EXPECT_EQ(row.at("label"), fmt::format("stack of thread {}", row.at("thread_id").get<int>()));
}

TEST(SharedMemoryNames, SayWhatItIsAndNotWhichFileLinuxMadeUp) {
    const CapturePtr capture = fromMaps("00100000-00200000 rw-s 00000000 00:01 5 /dev/zero (deleted)\n"
                                        "00300000-00400000 rw-s 00000000 00:01 6 /memfd:frame (deleted)\n");
    EXPECT_EQ(blockName(*capture, regionAt(*capture, 0x100000)), "Shared memory");
    EXPECT_EQ(blockName(*capture, regionAt(*capture, 0x300000)), "memfd:frame");
    EXPECT_EQ(ownerAt(*capture, 0x100000), "/dev/zero (deleted)");
}

TEST(SourceLines, AreTheSameHoweverTheFileWasSavedAndNeverComeFromTheNetwork) {
    const Scratch scratch;
    const auto lines =
        valueOf(sourceAround({.file = scratch.write("a.cpp", "\ufeffone\r\n\ttwo\r\nthree"), .line = 1}, 1));
    ASSERT_EQ(lines.size(), 2);
    EXPECT_EQ(lines[0].text + lines[1].text, "one    two");
    EXPECT_THAT(errorOf(sourceAround({.file = scratch.path("a.cpp"), .line = 4}, 1)), HasSubstr("too short"));
    EXPECT_THAT(errorOf(sourceAround({.file = "//server/share/a.cpp", .line = 1}, 1)),
                HasSubstr("not on this machine"));
}

} // namespace
} // namespace fragscope::test
