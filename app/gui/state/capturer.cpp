#include "app/gui/state/capturer.h"

#include "app/system/system.h"
#include "engine/import/import.h"
#include "engine/model/naming.h"
#include "engine/model/units.h"

namespace fragscope::gui {
namespace {

/// More would crowd the list under the map, so they go on the timeline.
constexpr std::size_t mostCapturesListed = 24;

/// What was inferred, or else what the user set.
QString addressSpaceText(const Capture& capture) {
    const auto& warnings = capture.info().warnings;
    const auto inference = std::ranges::find_if(warnings, tellsOfInference);
    return inference != warnings.end()
               ? toDisplay(*inference)
               : Capturer::tr("Shown as a %1-bit address space that ends at %2.")
                     .arg(capture.process().bits.value_or(capture.limits().ceiling > 4 * gibibyte ? 64 : 32))
                     .arg(toDisplay(formatAddress(capture.limits().ceiling)));
}

} // namespace

Capturer::Capturer(Session& session, Targets& targets, Timeline& timeline, Notices& notices, QObject* parent)
    : QObject(parent), session_(session), targets_(targets), timeline_(timeline), notices_(notices) {
    // Queued, so that the finished request's result is in the session before the next one looks at it.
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

void Capturer::open(const std::vector<std::string>& sources, Placement placement, const SourceOptions& options) {
    const auto work = [sources](SourceOptions chosen, Progress& progress) -> Result<std::vector<OpenedSource>> {
        // A single live process shows its layout at once, and its counters and pages follow.
        chosen.detail = sources.size() == 1 ? Detail::Layout : Detail::Pages;
        chosen.needsMap = sources.size() > 1;
        std::vector<OpenedSource> all;
        for (const std::string& source : sources) {
            auto one = openSource(source, chosen, progress);
            if (!one) {
                return fail(one.error());
            }
            all.push_back(std::move(*one));
        }
        return all;
    };
    start({work, sources.back(), placement, options});
}

void Capturer::openPasted(std::string text, Placement placement, const SourceOptions& options) {
    const auto work = [bytes = std::make_shared<const std::string>(std::move(text))](SourceOptions chosen,
                                                                                     Progress& progress) {
        chosen.needsMap = false;
        return openText(*bytes, "The pasted text", chosen, progress).map([](OpenedSource&& one) {
            return std::vector{std::move(one)};
        });
    };
    start({work, "Pasted text", placement, options});
}

void Capturer::start(const Opening& opening) {
    const auto work = [opening](Progress& progress) {
        SourceOptions options = opening.options;
        options.wholeFile = true;
        options.withTrace = true;
        options.mostLoaded = mostCapturesListed;
        return opening.work(options, progress);
    };
    const auto done = [this, opening](const Result<std::vector<OpenedSource>>& result) {
        result ? finishOpening(*result, opening) : openingFailed(opening.name, result.error());
    };
    enqueue([this, work, done] { job_.start(work, done); });
}

void Capturer::openingFailed(const std::string& source, const Error& error) {
    if (error.cause != Cause::Denied || !canStartElevated()) {
        notices_.post(Topic::Opening, error);
        return;
    }
    notices_.post(Topic::Opening, Notice{.text = toDisplay(error.text()),
                                         .actionText = tr("Restart as administrator"),
                                         .action = [this, source] { Q_EMIT elevationRequested(source); }});
}

void Capturer::addToSession(const OpenedSource& source, Opening& opening) {
    for (const auto& [capture, title] : source.captures) {
        // Many listings do not say which program they are of.
        const bool isNameless = title.empty() && capture->process().name.empty();
        const std::string_view origin = source.path.empty() ? opening.name : fileName(source.path, Os::Windows);
        const bool isPartOfFile = source.captures.size() < source.entries.size();
        opening.replaces.push_back(
            session_.add({.capture = capture,
                          .title = isNameless ? std::string(origin) : title,
                          .unsaved = source.path.empty(),
                          .number = isPartOfFile ? source.entries[source.chosenEntry].number : 0,
                          .traced = capture == source.chosen().capture ? source.traced : nullptr}));
    }
    if (source.isLive()) {
        targets_.add(source.chosen().capture->process(), opening.options.machine);
    }
}

void Capturer::finishOpening(const std::vector<OpenedSource>& sources, Opening opening) {
    std::vector<CaptureId> replaced = std::exchange(opening.replaces, {});
    for (const OpenedSource& source : sources) {
        if (!source.captures.empty()) {
            addToSession(source, opening);
            std::ranges::for_each(std::exchange(replaced, {}), [this](CaptureId id) { session_.remove(id); });
            const CaptureId last = opening.replaces.back();
            &source == &sources.front() ? session_.place(last, opening.placement)
                                        : session_.show({session_.shown().back(), last});
        }
        if (!source.path.empty()) {
            Q_EMIT fileOpened(QString::fromStdString(source.path));
        }
    }
    notices_.clear(Topic::Target);
    postWarnings(sources, opening);

    const OpenedSource& last = sources.back();
    if (!last.captures.empty()) {
        Q_EMIT opened();
    }
    if (last.recording && last.recording->hasSamples()) {
        Q_EMIT figuresOpened(last.recording, !last.captures.empty());
    }
    if (last.recording && !last.captures.empty() &&
        (last.recording->hasSamples() || last.entries.size() > mostCapturesListed)) {
        timeline_.follow(last.recording, last.entries, last.entries[last.chosenEntry], opening.replaces.back());
    }
    if (sources.size() == 1 && last.isLive()) {
        fetchCounters(opening.replaces.back());
    }
}

void Capturer::postWarnings(const std::vector<OpenedSource>& sources, Opening opening) {
    std::vector<std::string> warnings;
    std::vector<std::string> unfinished;
    for (const OpenedSource& source : sources) {
        std::ranges::copy(source.warnings, std::back_inserter(warnings));
        if (!source.unfinished.empty()) {
            unfinished.push_back(source.unfinished);
        }
    }
    notices_.postWarnings(Topic::Opening, warnings);
    notices_.postWarnings(Topic::Unfinished, unfinished);
    notices_.clear(Topic::AddressSpace);
    if (sources.size() > 1 || (!sources.front().inferred && !opening.options.bits)) {
        return;
    }
    const CapturePtr capture = sources.front().chosen().capture;
    const auto reopen = [this, again = std::move(opening)](const SourceOptions& options) {
        start({again.work, again.name, again.placement, options, again.replaces});
    };
    notices_.post(Topic::AddressSpace,
                  Notice{.text = addressSpaceText(*capture),
                         .isTrouble = false,
                         .actionText = tr("Change…"),
                         .action = [this, capture, reopen] { Q_EMIT addressSpaceQuestioned(capture, reopen); }});
}

void Capturer::fetchCounters(CaptureId id) {
    const Process process = session_.find(id)->capture->process();
    job_.start(targets_.rescan(process), [this, id, process](const Result<CapturePtr>& capture) {
        capture ? session_.refresh(id, *capture) : targets_.report(process, capture.error());
    });
}

void Capturer::openDisposable(Pid pid, std::string title, Placement placement) {
    const auto done = [this, title = std::move(title), placement](const Result<CapturePtr>& capture) {
        if (!capture) {
            notices_.post(Topic::Opening, capture.error());
            return;
        }
        session_.place(session_.add({.capture = *capture, .title = title}), placement);
        Q_EMIT opened();
    };
    enqueue([this, pid, done] {
        job_.start([pid](Progress& progress) { return captureProcess(*thisMachine(), {pid, Detail::Pages}, progress); },
                   done);
    });
}

void Capturer::captureTarget(Placement placement) {
    const auto process = targets_.current();
    if (!process) {
        return;
    }
    const auto done = [this, process = *process, placement](const Result<CapturePtr>& capture) {
        if (!capture) {
            targets_.report(process, capture.error());
            return;
        }
        const CaptureId id = session_.add({.capture = *capture, .unsaved = true});
        // The live map stays in front, and the capture goes to the list.
        if (placement != Placement::Forward || session_.shown().empty() ||
            !session_.find(session_.shown().back())->live) {
            session_.place(id, placement);
        }
        notices_.clear(Topic::Target);
    };
    enqueue([this, work = targets_.rescan(*process), done] { job_.start(work, done); });
}

} // namespace fragscope::gui
