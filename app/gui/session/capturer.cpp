#include "app/gui/session/capturer.h"

#include "app/gui/session/document_file.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"
#include "engine/os/program.h"
#include "engine/remote/remote.h"
#include "engine/source/choice.h"
#include "render/view/display_text.h"

#include <QCoreApplication>
#include <QStandardPaths>

#include <fmt/format.h>

namespace fragscope::gui {
namespace {

/// Describes the bitness and ceiling that were inferred, or else those that the user set.
std::string addressSpaceText(const Capture& capture) {
    const auto& warnings = capture.info().warnings;
    const auto inference = std::ranges::find(warnings, WarningCode::InferredAddressSpace, &Warning::code);
    return inference != warnings.end()
               ? inference->text
               : fmt::format("Shown as a {}-bit address space that ends at {}.",
                             capture.process().bits.value_or(capture.limits().ceiling > 4 * gibibyte ? 64 : 32),
                             formatAddress(capture.limits().ceiling));
}

auto dumpReaderFor(const std::string& path, const SourceOptions& options) {
    return [path, chosen = options](LeakCheck leaks, Progress& progress) {
        const SourceOptions deeper{.detail = Detail::Heap, .leaks = leaks, .addressSpace = chosen.addressSpace};
        return openSource(path, deeper, progress)
            .and_then([&](const Source& source) { return loadChosen(source, progress); })
            .map([](const Chosen& read) { return read.titled.capture; });
    };
}

QString collectorPath() {
    return QStandardPaths::findExecutable("fragscope-cli", {QCoreApplication::applicationDirPath()});
}

} // namespace

Capturer::Capturer(Document& document, Targets& targets, Notices& notices, QObject* parent)
    : QObject(parent), document_(document), targets_(targets), notices_(notices) {
    // Queued, so that the finished request's result is in the document before the next one looks at it.
    connect(&job_, &Job::runningChanged, this, &Capturer::startNext, Qt::QueuedConnection);
}

void Capturer::enqueue(std::function<void()> request) {
    waiting_.push_back(std::move(request));
    startNext();
}

void Capturer::startNext() {
    while (!job_.isRunning() && !waiting_.empty()) {
        const auto request = std::move(waiting_.front());
        waiting_.pop_front();
        request();
    }
}

void Capturer::cancel() {
    waiting_.clear();
    job_.cancel();
}

Capturer::Opening Capturer::openingOf(const std::vector<std::string>& sources) {
    const auto work = [sources](SourceOptions chosen, Progress& progress) -> Result<std::vector<Source>> {
        // A single live process shows its layout at once, and its counters, pages and heap follow.
        chosen.detail = sources.size() == 1 ? Detail::Layout : Detail::Heap;
        chosen.leaks = LeakCheck::IfCheap;
        std::vector<Source> all;
        for (const std::string& source : sources) {
            auto one = openSource(source, chosen, progress);
            if (!one) {
                return fail(one.error());
            }
            if (const auto comparable = requireMaps(*one); !comparable && sources.size() > 1) {
                return fail(comparable.error());
            }
            all.push_back(std::move(*one));
        }
        return all;
    };
    return {work, sources.back()};
}

void Capturer::open(const std::vector<std::string>& sources, Placement placement, const SourceOptions& options) {
    Opening opening = openingOf(sources);
    opening.placement = placement;
    opening.options = options;
    start(opening);
}

void Capturer::openOwn(const std::string& path, std::shared_ptr<Spool> spool) {
    Opening opening = openingOf({path});
    opening.isOwn = true;
    opening.spool = std::move(spool);
    start(opening);
}

void Capturer::openPasted(std::string text, Placement placement, const SourceOptions& options) {
    const auto work = [bytes = std::make_shared<const std::string>(std::move(text))](const SourceOptions& chosen,
                                                                                     Progress& progress) {
        return openText(*bytes, "The pasted text", chosen, progress).map([](Source&& one) {
            return std::vector{std::move(one)};
        });
    };
    start({work, "Pasted text", placement, options});
}

void Capturer::start(const Opening& opening) {
    SourceOptions options = opening.options;
    options.naming = naming_;
    const auto work = [opening, options](Progress& progress) -> Result<std::vector<Loaded>> {
        auto sources = opening.work(options, progress);
        if (!sources) {
            return fail(sources.error());
        }
        std::vector<Loaded> all;
        for (Source& source : *sources) {
            auto state = documentOf(source, progress);
            if (!state) {
                return fail(state.error());
            }
            all.push_back({std::move(source), std::move(*state)});
        }
        return all;
    };
    const auto done = [this, opening](const Result<std::vector<Loaded>>& all) {
        if (!all) {
            openingFailed(opening.name, all.error());
        } else if (gate_ && turnsToSomethingElse(*all, opening)) {
            gate_([this, opening, loaded = *all] { finishOpening(loaded, opening); });
        } else {
            finishOpening(*all, opening);
        }
    };
    enqueue([this, work, done] { job_.start(work, done); });
}

void Capturer::openingFailed(const std::string& source, const Error& error) {
    if (error.cause != Cause::Denied || !canStartElevated()) {
        notices_.post(Topic::Opening, error);
        return;
    }
    const auto restart = [this, source] { Q_EMIT elevationRequested(source); };
    notices_.post(Topic::Opening,
                  Notice{.text = toDisplay(error.text()), .buttons = {{tr("Restart as administrator"), restart}}});
}

bool Capturer::turnsToSomethingElse(const std::vector<Loaded>& all, const Opening& opening) const {
    const Source& last = all.back().source;
    const bool isAnotherLook = last.isLive() && !document_.historiesOf(last.captures.front()->process()).empty();
    return opening.placement == Placement::Alone && opening.replaces.empty() && !opening.isOwn && last.hasMaps() &&
           !isAnotherLook;
}

std::vector<CaptureId> Capturer::addToDocument(Loaded loaded, const Opening& opening, bool isOnlySource) {
    const Source& source = loaded.source;
    const auto ids = std::make_shared<std::vector<CaptureId>>();
    const auto reopen = [this, opening, ids](const ImportOptions& addressSpace) {
        SourceOptions options = opening.options;
        options.addressSpace = addressSpace;
        start({opening.work, opening.name, opening.placement, options, *ids});
    };
    for (OpenCapture& open : loaded.state.captures) {
        // Standard input cannot be read twice.
        if (source.holdsMemory && !source.path.empty()) {
            open.readDump = dumpReaderFor(source.path, opening.options);
            open.openDump = [path = source.path, space = opening.options.addressSpace](Progress& progress) {
                return openSource(path, {.addressSpace = space}, progress).and_then([](const Source& dump) {
                    return memoryOf(dump);
                });
            };
        }
        open.isArriving = isOnlySource && source.isLive();
        // Many listings do not name their program.
        if (open.title.empty() && open.capture->process().name.empty()) {
            open.title = source.path.empty() ? opening.name : fileName(source.path);
        }
        if (isOnlySource && (source.inferred || opening.options.addressSpace.bits)) {
            open.addressSpace = {addressSpaceText(*open.capture), [this, capture = open.capture, reopen] {
                                     Q_EMIT addressSpaceQuestioned(capture, reopen);
                                 }};
        }
    }
    for (History& history : loaded.state.histories) {
        if (opening.isOwn) {
            history.doubt.clear();
        }
        if (opening.spool) {
            history.spool = opening.spool;
            history.home = {};
            history.savedCount = 0;
        }
    }
    const DocumentState added = document_.merge(std::move(loaded.state));
    std::ranges::transform(added.captures, std::back_inserter(*ids), &OpenCapture::id);
    if (source.isLive()) {
        targets_.add(source.captures.front()->process(), opening.options.machine);
        targets_.report(source.captures.front()->process(), std::nullopt);
    }
    return added.shown;
}

void Capturer::finishOpening(const std::vector<Loaded>& all, const Opening& opening) {
    std::vector<CaptureId> shown;
    for (const Loaded& loaded : all) {
        const std::vector<CaptureId> own = addToDocument(loaded, opening, all.size() == 1);
        shown = shown.empty() || own.empty() ? own : std::vector{shown.back(), own.back()};
        if (!loaded.source.path.empty() && !opening.spool) {
            Q_EMIT fileOpened(QString::fromStdString(loaded.source.path));
        }
    }
    const Source& last = all.back().source;
    // If the source has captures, its warnings are shown with them instead.
    notices_.postWarnings(Topic::Opening, shown.empty() ? last.warnings : std::vector<std::string>());
    if (!shown.empty()) {
        std::ranges::for_each(opening.replaces, [this](CaptureId id) { document_.remove(id); });
        opening.placement == Placement::Alone || all.size() > 1 ? document_.show(shown)
                                                                : document_.place(shown.back(), opening.placement);
        Q_EMIT opened();
    }
    if (last.hasSamples()) {
        Q_EMIT figuresOpened(last.samples(), !shown.empty());
    }
    if (all.size() == 1 && last.isLive()) {
        fetchDetails(shown.back());
    } else if (all.size() == 1 && last.holdsMemory && canReadHeap(shown.back())) {
        readHeap(shown.back(), LeakCheck::IfCheap);
    }
}

void Capturer::fetchDetails(CaptureId id, std::optional<LeakCheck> heap) {
    const Process process = document_.find(id)->capture->process();
    const auto done = [this, id, process, heap](const Result<CapturePtr>& capture) {
        if (!capture) {
            targets_.report(process, capture.error());
            return;
        }
        // Live may have taken the entry over meanwhile.
        if (const OpenCapture* const open = document_.find(id); open == nullptr || open->moment) {
            return;
        }
        document_.refresh(id, *capture);
        if (!heap) {
            fetchDetails(id, LeakCheck::IfCheap);
        }
    };
    // At the front, so that the capture is complete before the next one is taken.
    waiting_.emplace_front([this, work = targets_.rescan(process, heap), done] { job_.start(work, done); });
    startNext();
}

MemoryAccess Capturer::accessToMemory(CaptureId id) const {
    const OpenCapture* const open = document_.find(id);
    if (open != nullptr && open->openDump) {
        return {open->openDump, true};
    }
    const Process process = open ? open->capture->process() : Process();
    return {[process, isHere = targets_.canRescan(process) && targets_.machineOf(process) == thisMachine()](Progress&) {
        return isHere ? memoryOf(process)
                      : fail(Cause::NotFound,
                             "Only a dump, or a process that is running on this machine, has bytes to show.");
    }};
}

bool Capturer::canReadHeap(CaptureId id) const {
    const OpenCapture* const open = document_.find(id);
    return open != nullptr && open->capture->traits().hasReadableHeaps() &&
           (open->readDump || (!open->traced && targets_.canRescan(open->capture->process())));
}

void Capturer::readHeap(CaptureId id, LeakCheck leaks) {
    const OpenCapture* const open = document_.find(id);
    if (open == nullptr) {
        return;
    }
    if (!open->readDump) {
        captureAgain(open->capture->process(), Placement::Alone, leaks);
        return;
    }
    const auto work = [read = open->readDump, leaks](Progress& progress) { return read(leaks, progress); };
    const auto done = [this, id](const Result<CapturePtr>& capture) {
        capture ? document_.deepen(id, *capture) : notices_.post(Topic::Opening, capture.error());
    };
    enqueue([this, work, done] { job_.start(work, done); });
}

bool Capturer::canAskForAdministrator() {
    return !QStandardPaths::findExecutable("pkexec").isEmpty() && !collectorPath().isEmpty();
}

void Capturer::readHeapAsAdministrator(const Process& process) {
    // Without the option, pkexec would ask for the password in the terminal that the window was started from.
    const auto work = [command = std::vector<std::string>{"pkexec", "--disable-internal-agent",
                                                          collectorPath().toStdString()}](Progress& progress) {
        return connectThrough(command, "pkexec", progress);
    };
    const auto done = [this, process](const Result<ProbePtr>& collector) {
        if (!collector) {
            // The advice would be about --via.
            notices_.post(Topic::Opening, Error{collector.error().cause, collector.error().message});
            return;
        }
        targets_.add(process, *collector);
        captureAgain(process, Placement::Alone, LeakCheck::IfCheap);
    };
    enqueue([this, work, done] { job_.start(work, done); });
}

void Capturer::openDisposable(Pid pid, std::string title, Placement placement) {
    const auto done = [this, title = std::move(title), placement](const Result<CapturePtr>& capture) {
        if (!capture) {
            notices_.post(Topic::Opening, capture.error());
            return;
        }
        document_.place(document_.add({.capture = *capture, .title = title}), placement);
        Q_EMIT opened();
    };
    enqueue([this, pid, done] {
        job_.start(
            [pid](Progress& progress) {
                return captureProcess(*thisMachine(), {.pid = pid, .detail = Detail::Heap, .leaks = LeakCheck::IfCheap},
                                      progress);
            },
            done);
    });
}

void Capturer::captureTarget(Placement placement) {
    if (const auto process = targets_.current()) {
        captureAgain(*process, placement, LeakCheck::IfCheap);
    }
}

void Capturer::captureAgain(const Process& process, Placement placement, LeakCheck leaks) {
    const auto done = [this, process, placement](const Result<CapturePtr>& capture) {
        if (!capture) {
            targets_.report(process, capture.error());
            return;
        }
        const CaptureId id = document_.add({.capture = *capture, .unsaved = true});
        // The live map stays on screen, and the new capture is only added to the list.
        if (placement != Placement::Forward || document_.shown().empty() ||
            !document_.find(document_.shown().back())->live) {
            document_.place(id, placement);
        }
        targets_.report(process, std::nullopt);
    };
    enqueue([this, work = targets_.rescan(process, leaks), done] { job_.start(work, done); });
}

} // namespace fragscope::gui
