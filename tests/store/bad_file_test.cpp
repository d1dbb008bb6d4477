#include "engine/os/files.h"
#include "engine/store/output/output_file.h"
#include "engine/store/reader/capture_reader.h"
#include "tests/support/generators.h"
#include "tests/support/scratch.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

std::string errorOpening(const std::string& path) {
    Progress progress;
    return errorOf(CaptureReader::open(path).and_then(
        [&](const CaptureReader& reader) { return reader.load(reader.entries().back(), progress); }));
}

class BadFile : public testing::Test {
protected:
    BadFile() { save(path, {{manyRegions(300)}}); }

    std::string errorAfter(const std::string& statements) const {
        sql::Database(path, sql::Database::Mode::Create).execute(statements);
        return errorOpening(path);
    }

    Scratch scratch;
    std::string path = scratch.path("good.fragscope");
};

TEST_F(BadFile, MissingEmptyOrForeign) {
    EXPECT_THAT(errorOpening(scratch.path("none")), HasSubstr("No such file"));
    EXPECT_THAT(errorOpening(scratch.path()), HasSubstr("is a folder"));
    EXPECT_THAT(errorOpening(scratch.write("empty", "")), HasSubstr("is empty"));
    EXPECT_THAT(errorOpening(scratch.write("text", "hello")), HasSubstr("is not a fragscope capture file"));
    EXPECT_THAT(errorAfter("PRAGMA application_id = 5"), HasSubstr("another program's SQLite database"));
}

TEST_F(BadFile, CutAnywhere) {
    const std::string whole = readFile(path);
    for (const std::size_t length :
         {std::size_t{7}, std::size_t{99}, std::size_t{4096}, whole.size() / 2, whole.size() - 1}) {
        EXPECT_THAT(errorOpening(scratch.write("cut", whole.substr(0, length))), HasSubstr("is cut short")) << length;
        EXPECT_THAT(errorOf(CaptureReader::fromBytes(whole.substr(0, length), "it")), HasSubstr("is cut short"))
            << length;
    }
}

TEST_F(BadFile, FromANewerVersion) {
    EXPECT_THAT(errorAfter("PRAGMA user_version = 999"), HasSubstr("newer fragscope, in format version 999"));
}

TEST_F(BadFile, WithRowsMissing) {
    EXPECT_THAT(errorAfter("DELETE FROM regions WHERE size = 8192"), HasSubstr("do not add up"));
}

TEST_F(BadFile, WithRegionsThatOverlap) {
    EXPECT_THAT(errorAfter("UPDATE regions SET size = size * 9"), HasSubstr("overlaps the one before"));
}

TEST_F(BadFile, WithAnEndlessViewInPlaceOfATable) {
    EXPECT_THAT(errorAfter("DROP TABLE file; CREATE VIEW file AS WITH RECURSIVE n(finished) AS "
                           "(SELECT 1 UNION ALL SELECT 1 FROM n) SELECT max(finished) AS finished FROM n"),
                HasSubstr("is damaged"));
}

RC_GTEST_PROP(DamagedFile, OpensWholeOrSaysSo, ()) {
    const Scratch scratch;
    save(scratch.path("file"), {{manyRegions(40)}});
    std::string bytes = readFile(scratch.path("file"));
    for (int i = 0; i < 20; ++i) {
        bytes[anyBetween(100, bytes.size() - 1)] = static_cast<char>(anyBetween(0, 255));
    }
    Progress progress;
    const auto capture = CaptureReader::fromBytes(bytes, "it").and_then([&](const CaptureReader& reader) {
        return reader.load(reader.entries().back(), progress);
    });
    const bool sound = capture ? tilesItsSpace(**capture) : capture.error().message.starts_with("it is damaged");
    RC_ASSERT(sound);
}

TEST_F(BadFile, AFailedSaveLeavesTheOldFileAndNothingElse) {
    const std::string before = readFile(path);
    const auto result = valueOf(OutputFile::claim({pathFromUtf8(path)}))
                            .replace([this](const std::filesystem::path& temporary) -> Result<void> {
                                scratch.write(toUtf8(temporary.filename()), "half");
                                return fail(Cause::System, "the disk is full");
                            });
    EXPECT_EQ(errorOf(result), "Cannot save " + path + ": the disk is full. The existing file is unchanged.");
    EXPECT_EQ(readFile(path), before);
    EXPECT_EQ(scratch.fileCount(), 1);
}

TEST_F(BadFile, SavingSaysWhatIsWrongWithThePlace) {
    EXPECT_THAT(errorOf(OutputFile::claim({scratch.path("no/file")})), HasSubstr("its folder does not exist"));
    EXPECT_THAT(errorOf(OutputFile::claim({scratch.path()})), HasSubstr("it is a folder"));
}

} // namespace
} // namespace fragscope::test
