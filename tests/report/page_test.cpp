#include "engine/report/reports/findings_report.h"
#include "engine/report/writers/writers.h"
#include "render/palette.h"
#include "tests/support/captures.h"
#include "tests/support/cli.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>

#include <random>
#include <sstream>

namespace fragscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Works the first map with events, and leaves what it saw in the page's title.
constexpr const char* probeScript = R"(<script>
const seen = {errors: []};
addEventListener("error", (event) => seen.errors.push(event.message));
addEventListener("securitypolicyviolation", (event) => seen.errors.push(event.blockedURI));
document.addEventListener("mapsdrawn", () => {
    const map = document.querySelector(".map");
    const canvas = map.querySelector("canvas");
    const send = (type, x, y) => {
        const box = canvas.getBoundingClientRect();
        canvas.dispatchEvent(new PointerEvent(type, {clientX: box.left + x * box.width, clientY: box.top + y * box.height}));
        return map.querySelector("output").textContent;
    };
    seen.middle = send("pointermove", 0.5, 0.51);
    seen.corner = send("pointermove", 0.01, 0.01);
    send("dblclick", 0.5, 0.51);
    send("dblclick", 0.5, 0.51);
    seen.zoomedCorner = send("pointermove", 0.01, 0.01);
    seen.pixel = [...canvas.getContext("2d").getImageData(20, canvas.height / 2 + 8, 1, 1).data];
    seen.requests = performance.getEntriesByType("resource").length;
    seen.injected = document.querySelectorAll("img").length;
    seen.overflows = document.documentElement.scrollWidth > innerWidth;
    seen.background = getComputedStyle(document.body).backgroundColor;
    document.title = "seen:" + encodeURIComponent(JSON.stringify(seen)).replace(/%/g, "=") + ":end";
});
</script>)";

class HtmlReport : public testing::Test {
protected:
    std::string report(Words words) const {
        words.insert(words.begin(), {"report", "-o", scratch.path("page.html")});
        const Outcome outcome = cli(words);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return readFile(scratch.path("page.html"));
    }

    Json inBrowser(const std::string& html, const std::string& option) const {
        const Outcome outcome = runProgram(
            {"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
             "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server",
             "--user-data-dir=" + scratch.path("profile"), "--virtual-time-budget=20000", option, "--dump-dom",
             "file://" + scratch.write("probed.html", "<!DOCTYPE html>" + (probeScript + html))});
        const std::size_t start = outcome.out.find("<title>seen:");
        if (start == std::string::npos) {
            throw std::runtime_error("The maps were not drawn: " + outcome.err);
        }
        std::string text;
        for (std::size_t at = start + 12; outcome.out[at] != ':'; at += outcome.out[at] == '=' ? 3 : 1) {
            text += outcome.out[at] == '=' ? static_cast<char>(std::stoi(outcome.out.substr(at + 1, 2), nullptr, 16))
                                           : outcome.out[at];
        }
        return Json::parse(text);
    }

    Scratch scratch;
};

TEST_F(HtmlReport, NamesBlocksAndZoomsInARealBrowserAndKeepsNamesAsText) {
    const std::string name = "<img src=x onerror=alert(1)>&amp;\".bin";
    save(scratch.path("file"),
         {{fromMaps("70000000-90000000 r--p 00000000 08:01 7 /data/" + name + "\n"), "</script><img>"}});
    const std::string html = report({scratch.path("file")});
    const Json light = inBrowser(html, "--window-size=500,800");
    EXPECT_EQ(light.at("middle"), name + " at 0x70000000 · 512 MiB · r--");
    EXPECT_THAT(light.at("corner").get<std::string>(), testing::StartsWith("Free at 0x0"));
    EXPECT_EQ(light.at("zoomedCorner"), light.at("middle"));
    const Rgb colour = Colours::light().of(Type::MappedFile);
    EXPECT_EQ(light.at("pixel"), Json({colour >> 16, colour >> 8 & 255, colour & 255, 255}));
    EXPECT_EQ(light.at("errors"), Json::array());
    EXPECT_EQ(light.at("requests"), 0);
    EXPECT_EQ(light.at("injected"), 0);
    EXPECT_EQ(light.at("overflows"), false);
    EXPECT_EQ(inBrowser(html, "--blink-settings=preferredColorScheme=0").at("background"), "rgb(22, 26, 32)");
    for (const Colours& colours : {Colours::light(), Colours::dark()}) {
        for (const Rgb hue : colours.hues) {
            EXPECT_NE(html.find(fmt::format("#{:06x};", hue)), std::string::npos) << "the window's colours";
        }
    }
}

TEST_F(HtmlReport, StaysUnderTwoMebibytesForTwoSidesOf60000DifferentMappings) {
    std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): the same page on every run
    for (const char* const side : {"a", "b"}) {
        std::string maps;
        for (Address i = 0; i < 60'000; ++i) {
            const Address start = mebibyte + i * 16 * page;
            maps += fmt::format("{:x}-{:x} r--p 0 08:01 {} /data/{:x}{:x}\nRss: 4 kB\n", start,
                                start + (1 + random() % 15) * page, i + 1, random(), random());
        }
        save(scratch.path(side), {{fromMaps(maps)}});
    }
    const std::string html = report({scratch.path("a"), scratch.path("b")});
    EXPECT_LT(html.size(), 2 * mebibyte);
    EXPECT_NE(html.find("From A to B"), std::string::npos);
}

TEST_F(HtmlReport, HasATracesTimelineAndCallSitesAndArgumentsOnlyOnRequest) {
    const std::string file = scratch.path("trace");
    cli({"trace", "--heap", "--contents", "-o", file, "--", productPath("fragscope-demo"), "heap-pinned", "--every",
         "1ms", "--exit"});
    const std::string html = report({file});
    EXPECT_THAT(html, testing::AllOf(HasSubstr("<svg"), HasSubstr("rememberSession"), Not(HasSubstr("--every 1ms"))));
    EXPECT_THAT(report({file, "--contents"}), HasSubstr("--every 1ms"));
    EXPECT_THAT(report({file + "@1", file + "@peak"}), HasSubstr("mostly in use in the heap"));
    const std::string listing = scratch.write("maps", "10000-20000 rw-p 00000000 00:00 0 [stack]\n");
    EXPECT_THAT(report({listing, file + "@peak"}),
                testing::AllOf(HasSubstr("A does not say what is in RAM"), Not(HasSubstr("B does not say"))));
    EXPECT_THAT(complaint({"report", file, "-o", scratch.write("own.html", "<html>Mine</html>")}),
                HasSubstr("--force"));
}

TEST(MarkdownFindings, KeepNamesAsText) {
    std::ostringstream text;
    writeMarkdown(
        text, "a_b",
        findingsReport(
            {{{}, {.findings = {{.text = "<b>[x](y)\n# *z*", .advice = "Move it."}}, .verdict = "1 finding."}}}));
    EXPECT_EQ(text.str(), "## a\\_b\n\n1 finding.\n\n### failed-request\n\n"
                          "- **What:** \\<b\\>\\[x\\](y)\\\\n\\# \\*z\\*\n- **Next:** Move it.\n");
}

} // namespace
} // namespace fragscope::test
