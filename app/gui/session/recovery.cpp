#include "app/gui/session/recovery.h"

#include "app/gui/session/spool.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"
#include "engine/os/files.h"
#include "engine/report/table/table.h"
#include "engine/store/reader/capture_reader.h"
#include "render/view/display_text.h"

namespace fragscope::gui {
namespace {

QString describe(const Spool& spool) {
    const auto reader = CaptureReader::open(spool.path());
    if (!reader || reader->entries().empty()) {
        return Recovery::tr("fragscope ended without saving what Live had recorded. %1")
            .arg(reader ? QString() : toDisplay(reader.error().message));
    }
    const CaptureEntry& last = reader->entries().back();
    return Recovery::tr("fragscope ended without saving what Live had recorded of %1: %2, up to %3.")
        .arg(toDisplay(withPid(last.process.name, last.process.pid)),
             toDisplay(formatCount(reader->entries().size(), "capture")),
             toDisplay(displayText(last.time, Format::Time)));
}

} // namespace

Recovery::Recovery(Capturer& capturer, Notices& notices, QObject* parent)
    : QObject(parent), capturer_(capturer), notices_(notices) {
    // Dismissed spools stay on disk, and the next window offers them again.
    connect(&notices, &Notices::dismissed, this, [this](Topic topic) {
        if (topic == Topic::Recovery) {
            offers_.clear();
        }
    });
}

void Recovery::lookForAbandoned() {
    const auto work = [](Progress&) {
        std::deque<Offer> offers;
        for (const auto& spool : Spool::abandoned()) {
            offers.push_back({spool, describe(*spool)});
        }
        return offers;
    };
    job_.start(work, [this](std::deque<Offer> offers) {
        offers_ = std::move(offers);
        offerNext();
    });
}

void Recovery::offerNext() {
    if (offers_.empty()) {
        notices_.clear(Topic::Recovery);
        return;
    }
    const auto answer = [this](bool opens) {
        return [this, opens] {
            const std::shared_ptr<Spool> spool = offers_.front().spool;
            offers_.pop_front();
            opens ? capturer_.openOwn(toUtf8(spool->path()), spool) : spool->setNeeded(false);
            offerNext();
        };
    };
    notices_.post(Topic::Recovery, Notice{.text = offers_.front().text,
                                          .isTrouble = false,
                                          .buttons = {{tr("Open"), answer(true)}, {tr("Discard"), answer(false)}}});
}

} // namespace fragscope::gui
