#include "app/gui/panels/inspector_panel.h"

#include "app/gui/common/plain_text.h"
#include "app/gui/session/capturer.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"
#include "engine/report/reports/contents_tables.h"

#include <QAction>
#include <QLineEdit>
#include <QVBoxLayout>

#include <mutex>

namespace fragscope::gui {
namespace {

constexpr std::size_t wordsAtATime = 2048;
constexpr std::size_t mostTextsListed = 100'000;

} // namespace

/// Lends the memory to one job at a time. A dump stays open, and a process is opened anew so that its exit is noticed.
class InspectorPanel::Reader {
public:
    explicit Reader(MemoryAccess access) : access_(std::move(access)) {}

    template <typename Work>
    auto with(Progress& progress, const Work& work) {
        const std::scoped_lock lock(mutex_);
        opened_ = opened_ && opened_->bytes && access_.isDump ? opened_ : access_.open(progress);
        return opened_.map(work);
    }
    bool isDump() const { return access_.isDump; }

private:
    MemoryAccess access_;
    std::mutex mutex_;
    Result<SourceMemory> opened_;
};

InspectorPanel::InspectorPanel(ViewState& viewState, const Capturer& capturer, QWidget* parent)
    : Panel(viewState, parent), capturer_(capturer), caption_(plainLabel()), search_(new QLineEdit),
      back_(new QAction(tr("Back"), this)), more_(new QAction(tr("Read on"), this)) {
    auto* const pages = new TablePages;
    bytes_ = pages->add(
        new TableWidget({.name = tr("Bytes"), .stretch = "points_to", .enabledBy = "present", .link = "points_to"}),
        tr("Bytes"));
    texts_ = pages->add(
        new TableWidget({.name = tr("Text"), .columns = {"start", "encoding", "text"}, .stretch = "text"}), tr("Text"));
    pages->addButton(back_);
    pages->addButton(more_);
    bytes_.table->filterBox().hide();
    texts_.table->filterBox().hide();
    caption_->setObjectName("inspectorCaption");
    caption_->setWordWrap(true);
    search_->setPlaceholderText(tr("Find text, in UTF-8 and UTF-16"));
    search_->setAccessibleName(tr("Find text"));
    column().addWidget(search_);
    column().addWidget(caption_);
    column().addWidget(pages, 1);

    connect(&viewState, &ViewState::selectionChanged, this, &InspectorPanel::followSelection);
    connect(pages, &TablePages::pageChanged, this, &InspectorPanel::read);
    connect(search_, &QLineEdit::returnPressed, this,
            [this] { texts_.choice->isChecked() ? read() : texts_.choice->setChecked(true); });
    connect(back_, &QAction::triggered, this, &InspectorPanel::goBack);
    connect(more_, &QAction::triggered, this, [this] { goTo({trail_.back().ranges, excerpt_.next.value_or(0)}); });
    connect(&bytes_.table->view(), &TableView::linkFollowed, this, &InspectorPanel::followPointer);
    connect(&texts_.table->view(), &TableView::activated, this, [this](const QModelIndex& index) {
        const TableModel& rows = texts_.table->view().rows();
        const Address start = rows.table().ranges(rows.rowOf(index.row())).front().start;
        goTo({std::make_shared<const RangeSet>(std::vector{side_.capture->regionHolding(start).range}), start});
    });
}

void InspectorPanel::present(const ScenePtr& /*scene*/, const Scene::Side& side) {
    if (std::exchange(side_, side).id != side.id) {
        reader_ = std::make_shared<Reader>(capturer_.accessToMemory(side.id));
        trail_.clear();
    }
    trail_.empty() ? followSelection(nullptr) : read();
}

void InspectorPanel::showEvent(QShowEvent* event) {
    Panel::showEvent(event);
    if (trail_.empty()) {
        followSelection(nullptr);
    }
}

void InspectorPanel::followSelection(const QObject* origin) {
    if (origin != this) {
        trail_.clear();
        job_.cancel();
    }
    if (trail_.empty() && isVisible() && reader_) {
        trail_.push_back({viewState().selection()});
        read();
    }
}

void InspectorPanel::goTo(Place place) {
    trail_.push_back(std::move(place));
    viewState().selectAndReveal(*trail_.back().ranges, this);
    bytes_.choice->isChecked() ? read() : bytes_.choice->setChecked(true);
}

void InspectorPanel::goBack() {
    const Place previous = trail_.end()[-2];
    trail_.resize(trail_.size() - 2);
    goTo(previous);
}

void InspectorPanel::followPointer(int position) {
    const std::size_t row = bytes_.table->view().rows().rowOf(position);
    if (const MemoryWord word = row < excerpt_.words.size() ? excerpt_.words[row] : MemoryWord(); word.pointee) {
        goTo({std::make_shared<const RangeSet>(std::vector{word.pointee->range}), word.value});
    }
}

void InspectorPanel::read() {
    back_->setEnabled(trail_.size() > 1);
    more_->setEnabled(false);
    if (!trail_.empty()) {
        bytes_.choice->isChecked() ? readBytes() : readTexts();
    }
}

void InspectorPanel::readBytes() {
    const Place place = trail_.back();
    const auto work = [reader = reader_, side = side_, place](Progress& progress) {
        return reader->with(progress, [&](const SourceMemory& memory) {
            return std::pair(readWords(*side.capture, side.heap().get(), *memory.bytes, *place.ranges, place.from,
                                       wordsAtATime, progress),
                             memory.absence);
        });
    };
    job_.start(work, [this](const Result<std::pair<MemoryExcerpt, std::string>>& result) {
        if (!result || result->first.words.empty()) {
            showTrouble(result ? tr("Select a block on the map or a row in a table. With nothing selected, Text "
                                    "searches the whole process.")
                               : toDisplay(result.error().text()));
            return;
        }
        const Address start = result->first.words.front().range.start;
        if (excerpt_.words.empty() || excerpt_.words.front().range.start != start) {
            bytes_.table->view().scrollToTop();
        }
        excerpt_ = result->first;
        more_->setEnabled(excerpt_.next.has_value());
        const QString name =
            toDisplay(pointeeOf(*side_.capture, side_.heap().get(), start).value_or(Pointee{"Free space"}).name);
        caption_->setText((reader_->isDump() ? tr("%1, as it is in the dump.") : tr("%1, as it is now.")).arg(name));
        bytes_.table->load(
            [capture = side_.capture, read = *result] { return wordTable(*capture, read.first.words, read.second); });
    });
}

void InspectorPanel::readTexts() {
    const RangeSet& selected = *trail_.back().ranges;
    const auto work = [reader = reader_, capture = side_.capture,
                       ranges = selected.empty() ? RangeSet({side_.capture->limits().space()}) : selected,
                       search = TextSearch{.containing = search_->text().toStdString(), .mostTexts = mostTextsListed}](
                          Progress& progress) {
        return reader->with(progress, [&](const SourceMemory& memory) {
            return textsReport(capture, findTexts(*capture, *memory.bytes, ranges, search, progress), memory.absence);
        });
    };
    caption_->setText(tr("Searching…"));
    job_.start(work, [this, scope = selected.empty() ? tr("Whole process: ")
                                                     : tr("Selection: ")](const Result<Report>& report) {
        if (!report) {
            showTrouble(toDisplay(report.error().text()));
            return;
        }
        caption_->setText(scope + toDisplay(report->heading));
        texts_.table->load([table = report->tables.front()] { return table; });
    });
}

void InspectorPanel::showTrouble(const QString& text) {
    caption_->setText(text);
    excerpt_ = {};
    bytes_.table->load([capture = side_.capture] { return wordTable(*capture, {}, {}); });
    texts_.table->load([capture = side_.capture] { return textTable(capture, {}); });
}

} // namespace fragscope::gui
