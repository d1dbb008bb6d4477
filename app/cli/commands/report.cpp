#include "app/cli/input.h"
#include "engine/analysis/findings/growth.h"
#include "engine/os/files.h"
#include "engine/report/writers/html_writer.h"
#include "engine/source/source_memory.h"

namespace fragscope::cli {
namespace {

struct Options {
    std::vector<std::string> sources;
    Reading reading{.usualDetail = Detail::Heap, .leaks = LeakCheck::IfCheap};
    Destination output;
    Contents contents = Contents::LeftOut;

    void declare(Parameters& parameters) {
        parameters.words(sources, sourceParameter("SOURCE", OneOrMore));
        output.declare(parameters, Required, "The HTML file to write");
        declareContents(parameters, contents,
                        "Also include the program's arguments and text from its heap, which can hold secrets");
        reading.declare(parameters);
    }
};

Result<void> addSide(PageRequest& page, const Subject& subject) {
    return growthUpTo(subject).map([&](const std::shared_ptr<const Finding>& growth) {
        const bool readsMemory = page.contents == Contents::Included;
        page.sides.push_back({subject.chosen.titled, subject.traced, growth,
                              readsMemory ? memoryOf(subject.source).value_or(SourceMemory()).bytes : nullptr,
                              warningsOf(subject)});
        page.history.clear();
        std::ranges::copy_if(subject.source.entries, std::back_inserter(page.history), [&](const CaptureEntry& entry) {
            return entry.time && isOneProcess(entry.process, subject.capture()->process());
        });
        printWarnings(page.sides.back().warnings);
        say(noteOnThePeak(subject));
    });
}

Result<ExitStatus> run(const Options& options) {
    if (options.sources.size() > 2) {
        return fail(Cause::BadInput, "A report is on one source, or on two that it compares.");
    }
    auto output = OutputFile::claim(options.output.request("report", Writing::Once, FileKind::Report));
    if (!output) {
        return fail(output.error());
    }
    PageRequest page{.contents = options.contents};
    for (const std::string& source : options.sources) {
        const auto subject = options.reading.open(source).and_then(subjectOf).and_then(replayTrace);
        if (!subject) {
            return fail(subject.error());
        }
        if (isSameFile(options.output.path.value_or(""), subject->source.path)) {
            return fail(Cause::BadInput, "The report would replace the file that it is made from.",
                        "Give the report another name.");
        }
        if (const auto added = addSide(page, *subject); !added) {
            return fail(added.error());
        }
    }
    return output->replaceText([&](std::ostream& out) { writeHtml(out, page); }).map([&] {
        say(output->keptNote());
        return ExitStatus::Done;
    });
}

} // namespace

Command reportCommand() {
    return makeCommand("report", "Write one HTML page with the findings, maps and tables, to send to someone", run);
}

} // namespace fragscope::cli
