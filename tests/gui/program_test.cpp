#include "tests/support/captures.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <QDir>
#include <QImage>

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Program : public testing::Test {
protected:
    Outcome screenshot(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), {productPath("fragscope"), "--size", "1280x720", "--screenshot", picture});
        return runProgram(arguments);
    }

    Scratch scratch;
    std::string picture = scratch.path("window.png");
};

TEST_F(Program, AScreenshotNamesTheRendererAndSavesNoSettings) {
    const Target target;
    const Outcome outcome = screenshot({std::to_string(target.pid())});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, StartsWith(qEnvironmentVariable("EXPECTED_RENDERER").toStdString()));
    EXPECT_EQ(QImage(picture.c_str()).size(), QSize(1280, 720));
    EXPECT_TRUE(QDir(qEnvironmentVariable("XDG_CONFIG_HOME")).entryList({"fragscope*"}).isEmpty());
}

TEST_F(Program, BothRenderersDrawTheSamePicture) {
    save(scratch.path("file"), {{manyRegions(2000)}, {manyRegions(2600)}});
    const std::vector sources{scratch.path("file@1"), scratch.path("file@2")};
    screenshot(sources);
    const QImage best(picture.c_str());
    EXPECT_EQ(screenshot({sources[0], sources[1], "--no-opengl"}).out, "QPainter\n");
    const QImage painted(picture.c_str());
    ASSERT_EQ(best.size(), painted.size());
    // Compare only the middle of the maps, which has no labels, because OpenGL smooths letters differently.
    const QRect cells(110, 210, 650, 290);
    int apart = 0;
    for (int i = 0; i < cells.width() * cells.height(); ++i) {
        const QPoint at = cells.topLeft() + QPoint(i % cells.width(), i / cells.width());
        apart += std::abs(qGray(best.pixel(at)) - qGray(painted.pixel(at))) > 2 ? 1 : 0;
    }
    EXPECT_EQ(apart, 0);
    EXPECT_GT(best.copy(cells).convertToFormat(QImage::Format_Indexed8).colorCount(), 4) << "and it is not blank";
}

TEST_F(Program, AScreenshotShowsArgumentsOnlyOnRequest) {
    const auto pictureOf = [&](const char* secret, std::vector<std::string> arguments) {
        CaptureInfo info = someInfo();
        info.process.commandLine = std::string("app --password ") + secret;
        save(scratch.path("file"), {{fromMaps("10000-12000 rw-p 0 00:00 0", info)}});
        arguments.push_back(scratch.path("file"));
        EXPECT_EQ(screenshot(arguments).status, 0);
        return QImage(picture.c_str());
    };
    EXPECT_TRUE(pictureOf("one", {}) == pictureOf("another", {}));
    EXPECT_FALSE(pictureOf("one", {"--contents"}) == pictureOf("another", {"--contents"}));
}

TEST_F(Program, ABadSourceIsAnErrorAndNoPicture) {
    const Outcome outcome = screenshot({scratch.write("text", "hello")});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("minidump"));
    EXPECT_EQ(scratch.fileCount(), 1);
}

} // namespace
} // namespace fragscope::test
