#include "engine/analysis/names/names.h"
#include "engine/analysis/usage/summary.h"
#include "engine/capi/call.h"
#include "engine/capi/own_heap.h"
#include "engine/capi/own_system.h"
#include "engine/capi/self_capture.h"
#include "engine/os/files.h"
#include "engine/report/reports/page_report.h"
#include "engine/report/writers/writers.h"
#include "engine/scan/scan.h"
#include "engine/store/writer/file_composer.h"

#include <fmt/format.h>

#include <sstream>
#include <utility>

// NOLINTBEGIN(readability-identifier-naming): these are the header's names.
struct fragscope_snapshot {
    fragscope::CapturePtr capture;
    /// Computed before the library's own memory is removed from the capture, since that memory really takes space.
    fragscope::Bytes largestUsable = 0;
};
// NOLINTEND(readability-identifier-naming)

namespace fragscope::capi {
namespace {

Address addressOf(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

Result<fragscope_snapshot> snapshotOf(Pid pid, Address callerStack) {
    static const char inModule = 0;
    Progress progress;
    return scanProcess({.pid = pid, .detail = Detail::Pages, .mayStartThreads = false}, progress)
        .and_then([&](const CapturePtr& whole) {
            const OwnMemory own{ownHeap().mappings(), addressOf(&inModule), addressOf(&progress), callerStack};
            return (pid == ownPid() ? without(own, *whole) : whole).map([&](const CapturePtr& capture) {
                return fragscope_snapshot{withNames(capture), summarize(*whole).figures.largestUsable.value_or(0)};
            });
        });
}

Result<std::pair<Diff, PageDiffPtr>> compare(const fragscope_snapshot& before, const fragscope_snapshot& after) {
    for (const Capture* const capture : {before.capture.get(), after.capture.get()}) {
        if (!capture->pages()) {
            return fail(Cause::System, fmt::format("The system did not give the pages of process {}.",
                                                   capture->process().pid.value_or(0)));
        }
    }
    Diff diff = diffCaptures(before.capture, after.capture);
    return diffPages(diff).map([&](PageDiff&& pages) {
        return std::pair(std::move(diff), std::make_shared<const PageDiff>(std::move(pages)));
    });
}

Result<std::string> report(const fragscope_snapshot& before, const fragscope_snapshot& after, PageForm form) {
    return compare(before, after).map([form](const auto& diffs) {
        std::ostringstream text;
        writeText(text, pageReport(diffs.second, form));
        return text.str();
    });
}

// Takes and compares two throwaway snapshots, once per process. Running code for the first time pages it in, and the
// host shares the system's libraries. Afterwards, the pages that this library needs of them are in every snapshot.
void rehearse(Address callerStack) {
    static Pid rehearsedIn = 0;
    if (std::exchange(rehearsedIn, ownPid()) == ownPid()) {
        return;
    }
    const auto first = snapshotOf(ownPid(), callerStack);
    const auto second = snapshotOf(ownPid(), callerStack);
    if (first && second) {
        static_cast<void>(report(*first, *second, PageForm::Verbose));
    }
    ownHeap().unmapReleased();
}

/// Call this first, so that *pointer is null after any failure.
template <typename T>
void clear(T** pointer) {
    if (pointer) {
        *pointer = nullptr;
    }
}

} // namespace
} // namespace fragscope::capi

using namespace fragscope;
using namespace fragscope::capi;

fragscope_status fragscope_snapshot_take(uint32_t pid, fragscope_snapshot** snapshot) {
    clear(snapshot);
    return perform({{static_cast<void*>(snapshot), "snapshot"}}, [&]() -> Result<void> {
        const Pid target = pid == FRAGSCOPE_SELF ? ownPid() : pid;
        if (target == ownPid()) {
            rehearse(addressOf(&pid));
        } else if (sizeof(void*) < sizeof(Address)) {
            // The system would cut short what it says about a larger address space.
            return fail(Cause::BadInput, "The 32-bit library takes snapshots only of its own process.",
                        "Use the 64-bit library, or fragscope-cli, for another process.");
        }
        return snapshotOf(target, addressOf(&pid)).map([&](const fragscope_snapshot& taken) {
            *snapshot = new fragscope_snapshot(taken);
        });
    });
}

fragscope_status fragscope_snapshot_free(fragscope_snapshot** snapshot) {
    return perform({{snapshot ? *snapshot : nullptr, "snapshot"}}, [&] {
        delete std::exchange(*snapshot, nullptr);
        return Result<void>();
    });
}

fragscope_status fragscope_snapshot_largest_usable(const fragscope_snapshot* snapshot, uint64_t* bytes) {
    return perform({{snapshot, "snapshot"}, {bytes, "bytes"}}, [&] {
        *bytes = snapshot->largestUsable;
        return Result<void>();
    });
}

fragscope_status fragscope_snapshot_save(const fragscope_snapshot* snapshot, const char* path) {
    return perform({{snapshot, "snapshot"}, {path, "path"}}, [&] {
        const auto addSnapshot = [snapshot](FileComposer& file) {
            file.add({snapshot->capture}, Contents::LeftOut);
            return Result<void>();
        };
        return OutputFile::claim({pathFromUtf8(path), "fragscope_snapshot_save"}).and_then([&](OutputFile&& output) {
            return composeFile(output, addSnapshot);
        });
    });
}

fragscope_status fragscope_compare(const fragscope_snapshot* before, const fragscope_snapshot* after,
                                   fragscope_totals* totals) {
    return perform({{before, "before"}, {after, "after"}, {totals, "totals"}}, [&] {
        return compare(*before, *after).map([&](const auto& diffs) {
            const auto& [layout, pages] = diffs;
            *totals = {.net_bytes = pages->net(),
                       .private_delta_bytes = pages->privateDelta(),
                       .shared_delta_bytes = pages->sharedDelta,
                       .in_bytes = pages->in,
                       .private_bytes = pages->privateIn(),
                       .shared_bytes = pages->sharedIn,
                       .out_bytes = pages->out,
                       .added_bytes = layout.added,
                       .removed_bytes = layout.removed};
        });
    });
}

fragscope_status fragscope_report(const fragscope_snapshot* before, const fragscope_snapshot* after,
                                  fragscope_form form, char** text) {
    clear(text);
    return perform({{before, "before"}, {after, "after"}, {static_cast<void*>(text), "text"}}, [&]() -> Result<void> {
        if (form != FRAGSCOPE_BRIEF && form != FRAGSCOPE_VERBOSE) {
            return fail(Cause::BadInput, "The form is neither FRAGSCOPE_BRIEF nor FRAGSCOPE_VERBOSE.");
        }
        return report(*before, *after, form == FRAGSCOPE_BRIEF ? PageForm::Brief : PageForm::Verbose)
            .map([&](const std::string& lines) {
                *text = new char[lines.size() + 1]();
                lines.copy(*text, lines.size());
            });
    });
}

fragscope_status fragscope_report_free(char** text) {
    return perform({{text ? *text : nullptr, "text"}}, [&] {
        delete[] std::exchange(*text, nullptr);
        return Result<void>();
    });
}

const char* fragscope_last_error(void) {
    return lastError();
}
