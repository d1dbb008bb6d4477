#include "engine/analysis/usage/totals.h"
#include "engine/remote/remote.h"
#include "tests/monitor/support.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>

namespace fragscope::test {
namespace {

using testing::HasSubstr;

/// The initial stack is the last thing in the kernel's text, so a map that was cut short lacks it.
bool isWhole(const Capture& capture) {
    return tilesItsSpace(capture) && !capture.modules().empty() &&
           std::ranges::any_of(capture.regions(), [&](const Region& r) { return capture.text(r.owner) == "[stack]"; });
}

/// Each detail, read directly and through another fragscope.
class UnrulyTarget : public testing::TestWithParam<std::tuple<Detail, bool>> {
protected:
    Result<CapturePtr> scan(const Target& target, Progress& progress) const {
        return captureProcess(*machine_, {target.pid(), std::get<Detail>(GetParam())}, progress);
    }

private:
    static ProbePtr connect() {
        Progress progress;
        return valueOf(connectVia("env PATH='" FRAGSCOPE_PRODUCT_DIR "'", progress));
    }

    ProbePtr machine_ = std::get<bool>(GetParam()) ? connect() : thisMachine();
};

INSTANTIATE_TEST_SUITE_P(Scans, UnrulyTarget,
                         testing::Combine(testing::Values(Detail::Layout, Detail::Counters, Detail::Pages),
                                          testing::Bool()),
                         [](const auto& which) {
                             return std::string(nameOf(std::get<Detail>(which.param))) +
                                    (std::get<bool>(which.param) ? "Remotely" : "");
                         });

TEST_P(UnrulyTarget, ThatRemapsConstantlyGivesWholeCapturesWithNoFalseHoles) {
    constexpr std::size_t pages = 2000;
    for (const int bits : targetWidths()) {
        Target target(bits);
        const Address start = target.ask("churn {}", pages).at(0);
        const RangeSet alwaysMapped({{start, start + pages * page}});
        for (int i = 0; i < 25; ++i) {
            Progress progress;
            const CapturePtr capture = valueOf(scan(target, progress));
            ASSERT_TRUE(isWhole(*capture));
            ASSERT_EQ(totalsOf(*capture, alwaysMapped).committed, alwaysMapped.size());
        }
    }
}

TEST_P(UnrulyTarget, ThatKeepsExecingGivesAWholeCaptureOrSaysWhy) {
    for (const int bits : targetWidths()) {
        Target target(bits);
        target.write("exec again-and-again\n");
        for (int tried = 0, whole = 0; tried < 15 || whole == 0; ++tried) {
            Progress progress;
            const auto capture = scan(target, progress);
            whole += capture ? 1 : 0;
            ASSERT_TRUE(capture ? isWhole(**capture)
                                : capture.error().message.find("kept replacing its program") != std::string::npos)
                << errorOf(capture);
        }
    }
}

TEST_P(UnrulyTarget, ThatDiesAtAnyPointIsAnErrorAndNeverAShortCapture) {
    for (const int milliseconds : {0, 2, 8, 20, 40, 60, 90}) {
        Target target;
        const Address start = target.ask("stripe 10000").at(0);
        target.ask("touch-every-other {} {}", start + page, 9999 * page);
        const std::jthread killer([&] {
            std::this_thread::sleep_for(Duration(milliseconds));
            target.kill();
        });
        Progress progress;
        if (const auto capture = scan(target, progress)) {
            EXPECT_TRUE(isWhole(**capture));
            EXPECT_TRUE(!(*capture)->pages() || (*capture)->pages()->runs().size() >= 5000);
        } else {
            EXPECT_EQ(capture.error().text(), fmt::format("Process {} has exited.", target.pid()));
        }
    }
}

TEST(UnrulyRecording, HoldsOnlyWholeCapturesAndEndsWithItsTarget) {
    const Scratch scratch;
    const std::string file = scratch.path("recording");
    Target target;
    target.ask("churn 200");
    ChildProcess recorder =
        startCli({"record", std::to_string(target.pid()), "-o", file, "--every", "1ms", "--detail", "pages"});
    ASSERT_TRUE(awaitNextSample(file));
    target.write("exec again-and-again\n");
    ASSERT_TRUE(awaitNextSample(file));
    target.kill();
    const Outcome outcome = recorder.finish();
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("exited"));
    EXPECT_TRUE(std::ranges::all_of(loadAll(file), [](const TitledCapture& each) { return isWhole(*each.capture); }));
}

} // namespace
} // namespace fragscope::test
