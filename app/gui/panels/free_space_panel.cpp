#include "app/gui/panels/free_space_panel.h"

#include "app/gui/widgets/histogram.h"
#include "app/gui/widgets/plain_text.h"
#include "engine/report/capture_tables.h"

#include <QBoxLayout>

namespace fragscope::gui {

FreeSpacePanel::FreeSpacePanel(Session& session, QWidget* parent)
    : Panel(session, parent), histogram_(new Histogram),
      table_(makeTable({.name = tr("Free blocks"),
                        .columns = {"start", "size", "usable_bytes", "above"},
                        .stretch = "start",
                        .bar = "size",
                        .sortBy = "size",
                        .descending = true,
                        .emptyText = tr("No address is known to be free.")})) {
    column().addWidget(faintLabel(tr("Number of free blocks, by size")));
    column().addWidget(histogram_);
    column().addWidget(table_, 1);
    connect(histogram_, &Histogram::sizesPicked, this, &FreeSpacePanel::selectSizes);
}

void FreeSpacePanel::present(const ScenePtr& /*scene*/, const Scene::Side& side) {
    const CapturePtr capture = side.capture;
    const auto work = [capture](Progress&) {
        auto blocks = std::make_shared<const std::vector<FreeBlock>>(freeBlocksOf(*capture));
        return std::pair(blocks, sizeHistogram(*blocks, capture->limits()));
    };
    job_.start(work, [this, capture](auto result) {
        blocks_ = result.first;
        histogram_->setClasses(std::move(result.second));
        table_->load([capture, blocks = blocks_] { return freeBlockTable(capture, *blocks); });
    });
}

void FreeSpacePanel::selectSizes(Bytes least, Bytes limit) {
    std::vector<Range> ranges;
    for (const FreeBlock& block : *blocks_) {
        if (block.range.size() >= least && block.range.size() < limit) {
            ranges.push_back(block.range);
        }
    }
    session().selectAndReveal(RangeSet(std::move(ranges)));
}

} // namespace fragscope::gui
