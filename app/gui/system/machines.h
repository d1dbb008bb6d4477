#pragma once

#include "app/gui/common/job.h"
#include "app/gui/common/notices.h"
#include "engine/analysis/usage/history.h"
#include "engine/monitor/collector.h"
#include "engine/store/reader/sample_reader.h"

#include <QTimer>

namespace fragscope::gui {

using SampleHistory = ThinnedHistory<std::shared_ptr<const Sample>>;

/// The figures over time of this machine, of those that send theirs, and of those in a file.
class Machines : public QObject {
    Q_OBJECT

public:
    enum class Origin : std::uint8_t { Here, Network, File };
    /// The name is the host of its samples, and is empty for this machine.
    using Key = std::pair<Origin, std::string>;
    using Histories = std::map<Key, SampleHistory>;

    explicit Machines(Notices& notices, QObject* parent = nullptr);

    /// This machine is always there, perhaps with no sample yet.
    const Histories& all() const { return histories_; }

    /// Samples this machine each second. It is off while nobody looks.
    void setWatching(bool watching);
    /// In the place of the last file. It is followed while it grows.
    void openFile(SampleReaderPtr samples);

    void listen(const CollectorOptions& options);
    void stopListening();
    /// Where it listens and what has arrived, or empty.
    const QString& listeningText() const { return listeningText_; }

Q_SIGNALS:
    void changed();
    /// A file's first machine, or a new sender.
    void arrived(const Machines::Key& key);

private:
    void sampleHere();
    void readFile();
    void collect(const std::shared_ptr<Collector>& collector);

    Notices& notices_;
    Histories histories_{{{Origin::Here, ""}, {}}};
    SampleReaderPtr file_;
    QString listeningText_;
    QTimer hereTimer_;
    QTimer fileTimer_;
    Job hereJob_;
    Job fileJob_;
    Job networkJob_;
};

} // namespace fragscope::gui
