#include "app/gui/session/document_file.h"

#include "engine/os/files.h"
#include "engine/source/choice.h"
#include "engine/store/writer/file_composer.h"

#include <set>

namespace fragscope::gui {
namespace {

/// More captures would crowd the list under the map, so they go on the timeline instead.
constexpr std::size_t mostCapturesListed = 24;

Home homeOf(const Source& source) {
    // A capture picked from a file has no home, since saving over the file would lose the other captures.
    return source.file && !source.picked
               ? Home{source.path, source.file->holdsCommandLines() ? Contents::Included : Contents::LeftOut}
               : Home();
}

class DocumentReader {
public:
    DocumentReader(const Source& source, Progress& progress) : source_(source), progress_(progress) {}

    Result<DocumentState> read() && {
        return addHistories()
            .and_then([this] { return addCaptures(); })
            .and_then([this] { return listEachHistory(); })
            .map([this] {
                if (state_.shown.empty()) {
                    state_.shown = {state_.captures.back().id};
                }
                return std::move(state_);
            });
    }

private:
    Result<void> addHistories() {
        if (!source_.file) {
            return {};
        }
        const bool areTooMany = source_.entries.size() > mostCapturesListed && source_.file->listed().empty();
        std::set<std::size_t> recordings;
        for (const CaptureEntry& entry : source_.picked ? std::span(&chosen(), 1) : std::span(source_.entries)) {
            if (entry.recording != 0 || areTooMany) {
                recordings.insert(entry.recording);
            }
        }
        for (const std::size_t recording : recordings) {
            History history{.id = ++lastId_,
                            .file = source_.file,
                            .recording = recording,
                            .trace = source_.file->isTrace(recording)
                                         ? std::make_shared<TracePlayer>(source_.file, source_.editTrace)
                                         : nullptr,
                            .home = homeOf(source_),
                            .savedCount = source_.path.empty() ? std::optional<std::size_t>(0) : std::nullopt,
                            .doubt = source_.doubtAboutItsEnd()};
            const auto extent = currentExtent(history);
            if (!extent) {
                return fail(extent.error());
            }
            history.extent = *extent;
            state_.histories.push_back(std::move(history));
        }
        return {};
    }

    Result<void> addCaptures() {
        if (source_.file && !source_.picked && !source_.file->listed().empty()) {
            return addListed(source_.file->listed());
        }
        if (!state_.histories.empty()) {
            return load(chosen()).map([this](OpenCapture&& open) { add(std::move(open)); });
        }
        return loadCaptures(source_, progress_).map([this](const std::vector<TitledCapture>& captures) {
            for (const auto& [capture, title] : captures) {
                add({.capture = capture, .title = title});
            }
        });
    }

    Result<void> addListed(std::span<const ListedCapture> list) {
        std::array<CaptureId, 2> sides{};
        for (const ListedCapture& listed : list) {
            auto open = load(*std::ranges::lower_bound(source_.entries, listed.number, {}, &CaptureEntry::number));
            if (!open) {
                return fail(open.error());
            }
            open->pinned = listed.isPinned || !open->moment;
            const CaptureId id = add(std::move(*open));
            if (listed.side) {
                sides[*listed.side == 0 ? 0 : 1] = id;
            }
        }
        std::ranges::copy_if(sides, std::back_inserter(state_.shown), [](CaptureId id) { return id != 0; });
        return {};
    }

    /// Makes sure that the list has a capture for each history. The document closes a history that has none.
    Result<void> listEachHistory() {
        for (const History& history : state_.histories) {
            if (std::ranges::none_of(state_.captures,
                                     [&](const OpenCapture& open) { return history.holds(open.capture->process()); })) {
                auto last = loadMoment(history, history.extent.captureCount - 1, progress_);
                if (!last) {
                    return fail(last.error());
                }
                add(std::move(*last));
            }
        }
        return {};
    }

    Result<OpenCapture> load(const CaptureEntry& entry) const {
        if (const History* const history = historyOf(entry)) {
            return loadMoment(*history, history->momentOf(entry.number).offset, progress_);
        }
        return source_.file->load(entry, progress_).map([&](const CapturePtr& capture) {
            return OpenCapture{.capture = capture, .title = entry.title};
        });
    }

    CaptureId add(OpenCapture open) {
        open.id = ++lastId_;
        open.unsaved = source_.path.empty() && !open.moment;
        open.home = homeOf(source_);
        open.warnings = source_.warnings;
        return state_.captures.emplace_back(std::move(open)).id;
    }

    const CaptureEntry& chosen() const { return source_.entries[openingEntryOf(source_)]; }

    const History* historyOf(const CaptureEntry& entry) const {
        const auto found = std::ranges::find(state_.histories, entry.recording, &History::recording);
        return found == state_.histories.end() ? nullptr : &*found;
    }

    const Source& source_;
    Progress& progress_;
    DocumentState state_;
    int lastId_ = 0;
};

class DocumentWriter {
public:
    /// The homes in `state` say whether each capture and history may keep the programs' arguments.
    DocumentWriter(const DocumentState& state, FileComposer& file, Progress& progress)
        : state_(state), file_(file), progress_(progress) {}

    // Writes in list order, so that the newest capture is the file's last. The command line reports on that one.
    Result<void> write() {
        Result<void> done = addHistoriesEndingAt(nullptr);
        std::map<CaptureId, std::size_t> numbers;
        for (const OpenCapture& open : state_.captures) {
            if (!done || progress_.cancelled()) {
                break;
            }
            if (!open.moment) {
                numbers[open.id] = file_.add({open.capture, open.title}, open.home.contents);
            }
            done = addHistoriesEndingAt(&open);
        }
        if (!done || progress_.cancelled()) {
            return done ? failCancelled() : done;
        }
        for (const OpenCapture& open : state_.captures) {
            const std::size_t number =
                open.moment ? firstNumbers_.at(open.moment->history) + open.moment->offset : numbers.at(open.id);
            if (open.moment && open.pinned) {
                file_.setTitle(number, open.title);
            }
            const auto side = static_cast<std::size_t>(std::ranges::find(state_.shown, open.id) - state_.shown.begin());
            file_.list({number, open.pinned, side < state_.shown.size() ? std::optional(side) : std::nullopt});
        }
        return {};
    }

private:
    const OpenCapture* lastListedOf(const History& history) const {
        const auto found =
            std::ranges::find_if(state_.captures.rbegin(), state_.captures.rend(), [&](const OpenCapture& open) {
                return open.moment && open.moment->history == history.id;
            });
        return found == state_.captures.rend() ? nullptr : &*found;
    }

    Result<void> addHistoriesEndingAt(const OpenCapture* open) {
        for (const History& history : state_.histories) {
            if (lastListedOf(history) == open) {
                const auto shift = history.file->copyInto(file_, history.recording, history.home.contents, progress_);
                if (!shift) {
                    return fail(shift.error());
                }
                firstNumbers_[history.id] = history.extent.firstNumber + *shift;
            }
        }
        return {};
    }

    const DocumentState& state_;
    FileComposer& file_;
    Progress& progress_;
    std::map<HistoryId, std::size_t> firstNumbers_;
};

} // namespace

Result<DocumentState> documentOf(const Source& source, Progress& progress) {
    return source.hasMaps() ? DocumentReader(source, progress).read() : DocumentState();
}

Result<SavedDocument> saveDocument(DocumentState state, const OutputRequest& request, Contents contents,
                                   Progress& progress) {
    const auto move = [&, path = toUtf8(request.path)](Home& home) {
        home = {path, isSameFile(home.path, path) ? std::max(home.contents, contents) : contents};
    };
    std::ranges::for_each(state.captures, move, &OpenCapture::home);
    std::ranges::for_each(state.histories, move, &History::home);
    return OutputFile::claim(request).and_then([&](OutputFile&& output) {
        return composeFile(output, [&](FileComposer& file) { return DocumentWriter(state, file, progress).write(); })
            .map([&] { return SavedDocument{std::move(state), output.keptNote()}; });
    });
}

} // namespace fragscope::gui
