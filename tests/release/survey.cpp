#include "tests/release/survey.h"

#include "tests/support/cli.h"
#include "tests/support/demo.h"
#include "tests/support/scratch.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <csignal>
#include <fstream>
#include <regex>
#include <sstream>

namespace fragscope::test {
namespace {

Words joined(Words words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

/// The first group of each match in each line.
Words matchesIn(const std::string& text, const std::string& pattern) {
    const std::regex expression(pattern);
    Words found;
    for (const std::string& line : split(text, '\n')) {
        std::copy(std::sregex_token_iterator(line.begin(), line.end(), expression, 1), {}, std::back_inserter(found));
    }
    return found;
}

std::string inBuild(const std::string& path) {
    const char* const folder = std::getenv("FRAGSCOPE_PIN_FROM");
    return (folder ? folder : FRAGSCOPE_PRODUCT_DIR "/..") + ('/' + path);
}

Outcome run(Words words) {
    words.front() = inBuild("bin/" + words.front());
    return runProgram(words);
}

Words demoCommand(const Words& shape) {
    return joined(joined({"--", inBuild("bin/fragscope-demo")}, shape), {"--every", "100ms", "--exit"});
}

std::string sample(const std::string& name) {
    return FRAGSCOPE_TEST_SOURCE_DIR "/import/samples/" + name;
}

class Survey {
public:
    Survey() {
        surveyHelp();
        surveyReports();
        surveyDiffs();
        surveyRecording();
        surveyReceiving();
        surveyTraces();
        surveyFindingsInListings();
        surveyFindingsInProcesses();
        surveyErrors();
        surveySymbols();
    }

    const Lines& lines() const { return lines_; }

private:
    void note(const std::string& subject, const Words& names) {
        for (const std::string& name : names) {
            lines_.insert(fmt::format("{}: {}", subject, name));
        }
    }

    void noteStatus(const std::string& label, const Outcome& outcome) {
        note("exit " + label, {std::to_string(outcome.status)});
    }

    void noteKeys(const std::string& label, const std::string& text) {
        const Json report = Json::parse(text, nullptr, false);
        ASSERT_TRUE(report.is_object()) << label << " printed " << text;
        for (std::vector<std::pair<std::string, const Json*>> objects{{"", &report}}; !objects.empty();) {
            const auto [prefix, object] = objects.back();
            objects.pop_back();
            for (const auto& [key, value] : object->items()) {
                const std::string path = prefix + key + (value.is_array() ? "[]" : "");
                note("json " + label, {path});
                if (value.is_object()) {
                    objects.emplace_back(path + '.', &value);
                } else if (value.is_array() && !value.empty() && value.front().is_object()) {
                    std::ranges::for_each(value, [&](const Json& row) { objects.emplace_back(path + '.', &row); });
                }
            }
        }
    }

    /// What fragscope-cli prints with `flag` after the command's name. It must not end with an error.
    static Outcome ask(Words words, const std::string& flag = {}) {
        if (!flag.empty()) {
            words.insert(words.begin() + 1, flag);
        }
        Outcome outcome = run(joined({"fragscope-cli"}, words));
        EXPECT_TRUE(outcome.status == 0 || outcome.status == 1) << testing::PrintToString(words) << outcome.err;
        return outcome;
    }

    void noteJson(const std::string& label, const Words& words) {
        const Outcome outcome = ask(words, "--json");
        noteStatus(label, outcome);
        noteKeys(label, outcome.out);
    }

    void noteCsv(const std::string& label, const Words& words) {
        const Outcome outcome = ask(words, "--csv");
        noteStatus(label, outcome);
        note("csv " + label, {outcome.out.substr(0, outcome.out.find_first_of("\r\n"))});
    }

    void noteReport(const std::string& label, const Words& words) {
        noteJson(label, words);
        noteCsv(label, words);
    }

    void noteFindings(const std::string& source) {
        const Json report = Json::parse(ask({"explain", source}, "--json").out);
        for (const Json& finding : report.at("findings")) {
            note("finding explain", {finding.at("id").get<std::string>()});
        }
    }

    void noteViews(const std::string& label, const std::string& file) {
        sqlite3* database = nullptr;
        EXPECT_EQ(sqlite3_open_v2(file.c_str(), &database, SQLITE_OPEN_READONLY, nullptr), SQLITE_OK);
        for (const std::string view : {"memmap", "captures"}) {
            sqlite3_stmt* statement = nullptr;
            EXPECT_EQ(sqlite3_prepare_v2(database, ("SELECT * FROM " + view).c_str(), -1, &statement, nullptr),
                      SQLITE_OK)
                << sqlite3_errmsg(database);
            for (int i = 0; i < sqlite3_column_count(statement); ++i) {
                note(fmt::format("sql {} in {}", view, label), {sqlite3_column_name(statement, i)});
            }
            sqlite3_finalize(statement);
        }
        sqlite3_close(database);
    }

    /// Versions of CLI11 differ in headings, spacing and wrapping. In all of them a flag begins its line, while a
    /// sentence that only mentions one is indented far. Returns each word that might be a command or a shape.
    Words noteFlags(const std::string& program) {
        const std::string help = run(joined(split(program, ' '), {"--help"})).out;
        for (const std::string& line : matchesIn(help, R"(^ {1,19}(--?\w.*))")) {
            const Words flags = matchesIn(matchesIn(line, R"(^((?:--?\w[\w-]*[, ]*)+))").at(0), R"(([\w-]+))");
            note("flag " + program, flags);
            for (const std::string& choices : matchesIn(line, R"(\{(.*?)\})")) {
                note(fmt::format("choice {} {}", program, flags.back()), matchesIn(choices, R"(([\w-]+))"));
            }
        }
        return matchesIn(help, R"(^ *([a-z][\w-]*))");
    }

    void surveyHelp() {
        for (const std::string& word : noteFlags("fragscope-cli")) {
            if (run({"fragscope-cli", word, "--help"}).status == 0) {
                note("command fragscope-cli", {word});
                noteFlags("fragscope-cli " + word);
            }
        }
        for (const std::string& word : noteFlags("fragscope-demo")) {
            // With no input, the demo takes no step.
            if (run({"fragscope-demo", word}).status == 0) {
                note("shape fragscope-demo", {word});
            }
        }
        if (FRAGSCOPE_HAS_WINDOW != 0) {
            noteFlags("fragscope");
            noteStatus("fragscope with an unknown flag", run({"fragscope", "--no-such-flag"}));
        }
    }

    void surveyReports() {
        const DemoProcess demo("", {"eat"});
        const std::string pid = std::to_string(demo.pid());
        const std::string file = scratch_.path("capture.fragscope");
        const std::string log = sample("hs_err-linux.txt");
        noteReport("list", {"list"});
        noteJson("capture", {"capture", pid, "-o", file});
        noteReport("summary of a process", {"summary", pid});
        noteReport("summary of a file", {"summary", file});
        noteReport("summary from Windows", {"summary", sample("vmmap.csv")});
        noteReport("regions", {"regions", sample("smaps.txt")});
        noteReport("modules from Linux", {"modules", pid});
        noteReport("modules from Windows", {"modules", sample("vmmap.csv")});
        noteReport("explain", {"explain", sample("xcrash.txt")});
        noteStatus("explain --check with a finding", ask({"explain", log, "--check"}));
        noteStatus("explain --check with none", ask({"explain", sample("maps.txt"), "--check"}));
        noteReport("fit that fits", {"fit", log, "1M"});
        noteReport("fit that does not", {"fit", sample("maps.txt"), "2G"});
        noteReport("blockers", {"blockers", sample("maps.txt")});
        noteReport("query", {"query", file, "SELECT 1 AS one"});
        for (const std::string view : {"memmap", "captures"}) {
            const std::string rows = ask({"query", file, "SELECT * FROM " + view + " LIMIT 1"}, "--csv").out;
            note("sql " + view + " in query", matchesIn(rows.substr(0, rows.find('\n')), R"((\w+))"));
        }
        noteViews("a capture file", file);
        noteStatus("serve at the end of its input", ask({"serve"}));
    }

    void surveyDiffs() {
        DemoProcess demo("", {"split-by-module", "64"});
        const std::string pid = std::to_string(demo.pid());
        const Words diff{"diff", scratch_.path("before.fragscope"), scratch_.path("after.fragscope")};
        ask({"capture", pid, "--detail", "pages", "-o", diff[1]});
        demo.stepToTheEnd();
        ask({"capture", pid, "--detail", "pages", "-o", diff[2]});
        for (const std::string mode : {"--by address", "--by owner", "--only changes", "--only owners",
                                       "--only modules", "--pages", "--pages --verbose"}) {
            noteReport("diff " + mode, joined(diff, split(mode, ' ')));
        }
    }

    void surveyRecording() {
        const DemoProcess demo("", {"eat"});
        const std::string file = scratch_.path("recording.fragscope");
        const std::string metrics = scratch_.path("metrics.prom");
        const Words record{"record", std::to_string(demo.pid()), "--for", "30ms", "--every", "10ms"};
        noteJson("record", joined(record, {"-o", file, "--metrics", metrics}));
        noteViews("a recording", file);
        for (const std::string& line : matchesIn(readFile(metrics), R"(^(\w.*))")) {
            const std::string metric = matchesIn(line, R"(^(\w+))").at(0);
            note("metric record", {metric});
            note("label " + metric, matchesIn(line, R"([{,](\w+)=")"));
        }
        noteStatus("record --above-mappings",
                   ask(joined(record, {"-o", scratch_.path("many.fragscope"), "--above-mappings", "1"})));
        noteStatus("record --below-free",
                   ask(joined(record, {"-o", scratch_.path("full.fragscope"), "--below-free", "0x4000000000000000"})));
        noteJson("record of a command",
                 joined({"record", "-o", scratch_.path("run.fragscope")}, demoCommand({"eat", "1"})));

        // The wide form names its columns after the processes, so those must be the same each time.
        const std::string fixed = FRAGSCOPE_TEST_SOURCE_DIR "/store/formats/2.fragscope";
        noteCsv("export", {"export", fixed});
        noteCsv("export --long", {"export", fixed, "--long"});
        const std::string log = "20240229 23:59\tapp.exe\t1\ttotal\t9\tfree\t8\tvtotal\t64tvfree\t32\tload\t11\t\n";
        noteCsv("export of a vmUsage log", {"export", scratch_.write("vmusage.log", log)});
    }

    void surveyReceiving() {
        // The receiver prints the port that it was given on standard error.
        ChildProcess receiver({"sh", "-c", R"(exec "$@" 2>&1)", "sh", inBuild("bin/fragscope-cli"), "receive", "--json",
                               "--listen", "127.0.0.1:0", "--for", "2m", "-o", scratch_.path("received.fragscope")});
        const std::string address = matchesIn(receiver.readLine(), R"((127\.0\.0\.1:\d+))").at(0);
        const DemoProcess demo("", {"eat"});
        ask({"record", std::to_string(demo.pid()), "--for", "30ms", "--every", "10ms", "--send", address});
        ::kill(static_cast<pid_t>(receiver.pid()), SIGINT);
        const Outcome outcome = receiver.finish();
        noteStatus("receive", outcome);
        noteKeys("receive", outcome.out.substr(std::min(outcome.out.find('{'), outcome.out.size())));
    }

    void surveyTraces() {
        const std::string failed = scratch_.path("failed.fragscope");
        const std::string pinned = scratch_.path("pinned.fragscope");
        noteStatus("trace", ask(joined({"trace", "-o", failed, "--low-frag"}, demoCommand({"failed-request"}))));
        ask(joined({"trace", "-o", pinned, "--heap"}, demoCommand({"heap-pinned", "20000"})));
        noteReport("events", {"events", failed});
        noteReport("events --calls", {"events", failed, "--calls"});
        noteReport("heap", {"heap", pinned});
        noteReport("heap --blocks", {"heap", pinned, "--blocks"});
        noteReport("trial", joined({"trial"}, demoCommand({"eat", "1"})));
        noteFindings(pinned);
        noteViews("a trace", failed);
        noteStatus("trace of a command that exits with 7",
                   run({"fragscope-cli", "trace", "-o", scratch_.path("7.fragscope"), "--", "sh", "-c", "exit 7"}));
    }

    /// Uses listings, so that no finding depends on the host's kernel or limits.
    void surveyFindingsInListings() {
        const auto explain = [this](const std::string& text) { noteFindings(scratch_.write("listing", text)); };
        const std::string stack = "bffdf000-c0000000 rw-p 00000000 00:00 0 [stack]\n";
        explain("08048000-08049000 r-xp 00000000 08:01 10 /opt/app\n60000000-60001000 r-xp 00000000 08:01 11 "
                "/opt/libmiddle.so\n" +
                stack);
        explain("7f0000000000-7f0008000000 rw-p 00000000 00:00 0\nSize: 131072 kB\nRss: 131072 kB\n"
                "AnonHugePages: 131072 kB\nVmFlags: rd wr mr mw me ac hg\n");

        // Blocks with the shape of an arena, all over a 32-bit process that is at each of its limits.
        std::string log = "# Native memory allocation (mmap) failed to map 536870912 bytes\nDynamic libraries:\n";
        for (unsigned start = 0x08000000; start < 0xc0000000; start += 0x08000000) {
            log += fmt::format("{0:08x}-{1:08x} rw-p 00000000 00:00 0\n{1:08x}-{2:08x} ---p 00000000 00:00 0\n", start,
                               start + 0x21000, start + 0x100000);
        }
        explain(log + stack + "VM Arguments:\nrlimit: STACK 8192k, AS 24576k, DATA 3072k\n" +
                "/proc/sys/vm/max_map_count: 48\n");

        // Single pages, then one reservation for the rest of a Windows program's 2 GiB.
        std::string windows = "BaseAddr EndAddr+1 RgnSize Type State Protect Usage\n";
        for (unsigned start = 0x10000; start < 0x10000000; start += 0x10000) {
            windows += fmt::format("+ {0:x} {1:x} 1000 MEM_PRIVATE MEM_COMMIT PAGE_READWRITE <unknown>\n"
                                   "+ {1:x} {2:x} f000 MEM_FREE PAGE_NOACCESS Free\n",
                                   start, start + 0x1000, start + 0x10000);
        }
        explain(windows + "+ 10000000 7fff0000 6fff0000 MEM_PRIVATE MEM_RESERVE <unknown>\n");
    }

    void surveyFindingsInProcesses() {
        DemoProcess leaker("", {"stack-leak", "100"});
        leaker.stepToTheEnd();
        const std::string leaked = scratch_.path("leaked.fragscope");
        ask({"capture", std::to_string(leaker.pid()), "--detail", "layout", "-o", leaked});
        noteFindings(leaked);

        DemoProcess eater("", {"eat", "7"});
        Words moments;
        while (eater.step()) {
            moments.push_back(scratch_.path(fmt::format("moment{}.fragscope", moments.size())));
            ask({"capture", std::to_string(eater.pid()), "--detail", "layout", "-o", moments.back()});
        }
        const std::string grown = scratch_.path("grown.fragscope");
        ask(joined({"capture", "-o", grown}, moments));
        noteFindings(grown);
    }

    void surveyErrors() {
        const std::string maps = sample("maps.txt");
        const std::vector<std::pair<std::string, Words>> errors{
            {"no command", {}},
            {"an unknown command", {"no-such-command"}},
            {"an unknown flag", {"summary", maps, "--no-such-flag"}},
            {"an unknown choice", {"summary", maps, "--detail", "no-such-choice"}},
            {"a missing file", {"summary", scratch_.path("missing.fragscope")}},
            {"a file of no known format", {"summary", scratch_.write("prose", "Hello.\n")}},
            {"a bad size", {"fit", maps, "plenty"}},
            {"bad SQL", {"query", maps, "SELECT"}},
            {"SQL that writes", {"query", maps, "CREATE TABLE t(a)"}},
        };
        for (const auto& [label, words] : errors) {
            noteStatus("fragscope-cli with " + label, run(joined({"fragscope-cli"}, words)));
        }
        noteStatus("fragscope-demo with an unknown shape", run({"fragscope-demo", "no-such-shape"}));
    }

    /// Notes the symbols with their versions, because a program linked against the release asks for both.
    void noteSymbols(const std::string& label, const std::string& library) {
        if (isBuilt("symbol " + label)) {
            const Outcome outcome = runProgram({FRAGSCOPE_NM, "--dynamic", "--defined-only", inBuild(library)});
            EXPECT_EQ(outcome.status, 0) << outcome.err;
            const std::string symbols = std::regex_replace(outcome.out, std::regex("@@"), "@");
            note("symbol " + label, matchesIn(symbols, R"( (fragscope_\S+)$)"));
        }
    }

    void surveySymbols() {
        noteSymbols("libfragscope", "lib/libfragscope.so.1");
        noteSymbols("hook64", FRAGSCOPE_LIBDIR "/fragscope/64/libfragscope-hook.so");
        noteSymbols("hook32", FRAGSCOPE_LIBDIR "/fragscope/32/libfragscope-hook.so");
    }

    Scratch scratch_;
    Lines lines_;
};

} // namespace

Lines surveyNames() {
    return Survey().lines();
}

bool isBuilt(const std::string& line) {
    const std::string owner = split(split(line, ':').at(0), ' ').at(1);
    return (owner != "fragscope" || FRAGSCOPE_HAS_WINDOW != 0) &&
           (owner != "libfragscope" || FRAGSCOPE_HAS_C_API != 0) && (owner != "hook32" || FRAGSCOPE_HAS_32_BIT != 0);
}

Words split(const std::string& text, char separator) {
    Words parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, separator);) {
        parts.push_back(part);
    }
    return parts;
}

} // namespace fragscope::test
