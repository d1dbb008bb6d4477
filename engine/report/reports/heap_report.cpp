#include "engine/report/reports/heap_report.h"

#include "engine/analysis/usage/heap_wording.h"
#include "engine/report/reports/findings_report.h"
#include "engine/report/reports/heap_tables.h"
#include "engine/report/reports/trace_report.h"
#include "engine/report/reports/traced_heap_tables.h"

namespace fragscope {
namespace {

Table heapFindingTable(const Capture& capture, const TracedMoment* moment) {
    std::vector<Finding> findings = explain(capture, summarize(capture), {.trace = moment}).findings;
    std::erase_if(findings, [](const Finding& finding) { return !concernsHeap(finding.id); });
    return findingTable(std::move(findings));
}

// CSV holds only the first table.
std::vector<Table> tablesOfTrace(const TracedMomentPtr& moment, const HeapUse& use) {
    return {callSiteTable(moment, use.sites),
            heapFindingTable(*moment->capture, moment.get()),
            pinTable(moment, use),
            liveSizeTable(*use.model),
            heapTable(moment),
            allocatorTable(use.model),
            arenaTable(use.model),
            kindTable(use.model),
            holeSizeTable(*use.model)};
}

std::vector<Table> tablesOfReading(const Capture& capture) {
    const HeapPtr& heap = capture.heap();
    return {kindTable(heap),
            kindTable(heap, KindOrder::ByPinning),
            heapFindingTable(capture, nullptr),
            breakTable(*heap),
            allocatorTable(heap),
            arenaTable(heap),
            pinningBlockTable(heap),
            liveSizeTable(*heap),
            holeSizeTable(*heap)};
}

Result<void> requireAnswer(const Capture& capture, const TracedMoment* moment, const Heap* heap,
                           HeapQuestion question) {
    if (moment != nullptr && heap == nullptr) {
        return fail(Cause::BadInput, "The trace holds the mapping calls, and not the heap's.",
                    "Trace again with --heap.");
    }
    // Naming an allocator that has no reader is an answer. Failing to read glibc's is not.
    if (heap == nullptr || heap->allocators.empty() ||
        (!heap->isRead() && (question.leaks || question.blocks || heap->allocatorNamed(AllocatorName::Glibc)))) {
        return fail(whyNoHeap(capture, heap));
    }
    if (question.leaks && heap->basis == HeapBasis::Read && heap->allocatorNamed(AllocatorName::Glibc) == nullptr) {
        return fail(Cause::NotFound, "Leaks are looked for only in glibc's heap, and the process has none.",
                    "A trace with --heap shows the call sites of the blocks in use.");
    }
    constexpr const char* askTheSource = "Ask the live process, or a core of it.";
    if (question.leaks && !heap->leaks) {
        return fail(Cause::BadInput,
                    "Finding leaks takes the memory of the process, which a capture file does not hold.", askTheSource);
    }
    if (question.blocks && !heap->blocks) {
        return fail(
            Cause::BadInput,
            "A capture keeps a heap's single blocks only where it was taken, and not in a file or through --via.",
            askTheSource);
    }
    return {};
}

} // namespace

Result<Report> heapReport(const CapturePtr& capture, const TracedMomentPtr& moment, HeapQuestion question) {
    const HeapPtr heap = heapOf(*capture, moment.get());
    if (const auto possible = requireAnswer(*capture, moment.get(), heap.get(), question); !possible) {
        return fail(possible.error());
    }
    Report report{.heading = heap->isRead() ? describe(*heap) : whyNoHeap(*capture, heap.get()).text(),
                  .fields = heapSumFields(*heap),
                  .assumptions = heap->isRead() ? doubtsAbout(*heap) : std::vector<std::string>()};
    report.fields.push_back({"basis", "", Format::Text, nameOf(heap->basis)});
    report.fields.push_back({"is_estimate", "", Format::Text, heap->isEstimate});
    report.fields.push_back({"was_busy", "", Format::Text, heap->wasBusy});
    report.fields.push_back({"spread_bytes", "", Format::Size, heap->spread});
    if (moment && moment->heap) {
        report.fields.push_back({"lost", "", Format::Count, moment->trace->info.lost});
        report.tables =
            question.blocks ? std::vector{blockTable(moment, *moment->heap)} : tablesOfTrace(moment, *moment->heap);
    } else {
        report.tables = question.blocks ? std::vector{liveBlockTable(heap, question.leaks)} : tablesOfReading(*capture);
    }
    if (question.leaks) {
        report.heading += ' ' + describeLeaks(*heap);
        report.fields.push_back({"leaked_bytes", "", Format::Size, heap->leaked().live});
        report.fields.push_back({"leaked_block_count", "", Format::Count, heap->leaked().count});
        report.fields.push_back({"leaks_saw_all_memory", "", Format::Text, heap->leaksAreSure()});
        report.tables.insert(report.tables.begin() + (question.blocks ? 1 : 0), leakTable(heap));
    }
    return report;
}

} // namespace fragscope
