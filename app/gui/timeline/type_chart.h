#pragma once

#include "app/gui/common/job.h"
#include "app/gui/timeline/track.h"

#include <map>

namespace fragscope::gui {

/// The committed bytes of each type over a track. Files do not list those, so this loads a few hundred of the captures,
/// evenly spaced, and each stands for those up to the next.
class TypeChart : public QObject {
    Q_OBJECT

public:
    /// Starts on the track's chart, unless that is done or under way.
    void follow(const Track& track, std::vector<History> histories);
    /// Null until there is one. It may lack the newest points of a track that grows.
    ChartDataPtr chartFor(const Track& track) const;

Q_SIGNALS:
    void changed();

private:
    using Sizes = std::array<Bytes, enumCount<Type>>;
    using Known = std::map<std::pair<HistoryId, std::size_t>, Sizes>;

    /// The track's own chart, which identifies the track.
    ChartDataPtr source_;
    ChartDataPtr chart_;
    Known known_;
    Job job_;
};

} // namespace fragscope::gui
