#include "app/cli/output.h"
#include "app/cli/status_line.h"
#include "engine/base/units.h"
#include "engine/monitor/collector.h"
#include "engine/os/program.h"
#include "engine/report/table/table_builder.h"

#include <fmt/format.h>

namespace fragscope::cli {
namespace {

using Clock = std::chrono::steady_clock;

/// The longest wait between checks for Ctrl+C.
constexpr Duration patience(100);

struct Options {
    CollectorOptions collector;
    Destination output;
    std::optional<Duration> length;
    Form form;

    void declare(Parameters& parameters) {
        output.declare(parameters, Required, "The recording to write");
        parameters.text(
            collector.address,
            {"--listen", Optional, fmt::format("Where to listen (default: {})", defaultListenAddress), "[HOST:]PORT"});
        parameters.words(
            collector.allowed,
            {"--allow", Repeated, "Accept datagrams only from these addresses or networks", "ADDRESS[/BITS]"});
        parameters.parsed(length, parseDuration,
                          {"--for", Optional, "Stop after this long (default: at Ctrl+C)", "TIME"});
        parameters.parsed(collector.largestFile, parseSize,
                          {"--max-size", Optional, "Stop when the file is this large (default: 1G)", "SIZE"});
        parameters.flag(form.json, "--json", "Print the closing counts as JSON");
    }
};

Report reportOf(const ReceiverTally& tally) {
    TableBuilder<SenderTally> rows("senders", "Senders", tally.senders);
    rows.column("name", "Sender", Format::Text, &SenderTally::name);
    rows.column("sample_count", "Samples", Format::Count, &SenderTally::samples);
    rows.column("datagram_count", "Datagrams", Format::Count, &SenderTally::datagrams);
    rows.column("lost", "Lost", Format::Count, &SenderTally::lost);
    return {.fields = {{"malformed", "Malformed datagrams", Format::Count, tally.malformed},
                       {"refused", "Refused datagrams", Format::Count, tally.refused}},
            .tables = {rows.table}};
}

Result<void> collectFor(Collector& collector, std::optional<Duration> length) {
    StatusLine status;
    status.say(fmt::format("Listening on {}", collector.receiver().address()));
    if (collector.receiver().isOpenToAll()) {
        status.say("Anyone who can reach that address can add to the file. Limit it with --allow.");
    }
    const auto end = length ? Clock::now() + *length : Clock::time_point::max();
    // One more pass after the end collects the samples that have already arrived.
    for (bool isLast = false; !isLast;) {
        isLast = interruption().cancelled() || Clock::now() >= end;
        const auto samples = collector.collect(isLast ? Duration(0) : patience);
        if (!samples) {
            return fail(samples.error());
        }
        if (!samples->empty()) {
            status.show(describe(collector.receiver().tally()));
        }
    }
    return collector.finish();
}

Result<ExitStatus> run(const Options& options) {
    catchInterruptions();
    CollectorOptions wanted = options.collector;
    wanted.output = options.output.request("receive", Writing::Lasting);
    const auto collector = Collector::open(wanted);
    if (!collector) {
        return fail(collector.error());
    }
    return collectFor(**collector, options.length).and_then([&] {
        say((*collector)->file()->output().keptNote());
        const ReceiverTally tally = (*collector)->receiver().tally();
        Report report = reportOf(tally);
        if (std::ranges::none_of(tally.senders, [](const SenderTally& sender) { return sender.samples > 0; })) {
            report.warnings.emplace_back("No sample arrived, so no file was written.");
        }
        return print(report, options.form);
    });
}

} // namespace

Command receiveCommand() {
    return makeCommand("receive", R"(Store the figures that "record --send" sends)", run);
}

} // namespace fragscope::cli
