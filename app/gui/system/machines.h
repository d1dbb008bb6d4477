#pragma once

#include "app/gui/common/job.h"
#include "app/gui/common/notices.h"
#include "engine/analysis/usage/history.h"
#include "engine/monitor/collector.h"
#include "engine/store/reader/sample_reader.h"

#include <QTimer>

namespace fragscope::gui {

using SampleHistory = ThinnedHistory<std::shared_ptr<const Sample>>;

/// Figures over time for the local machine, for machines that send theirs, and for the machines in a file.
class Machines : public QObject {
    Q_OBJECT

public:
    enum class Origin : std::uint8_t { Here, Network, File };
    /// The string is the host name in the machine's samples. It is empty for the local machine.
    using Key = std::pair<Origin, std::string>;
    using Histories = std::map<Key, SampleHistory>;

    explicit Machines(Notices& notices, QObject* parent = nullptr);

    /// The local machine is always included, even before its first sample.
    const Histories& all() const { return histories_; }

    /// While watching is on, the local machine is sampled every second. It is off while the figures are not on screen.
    void setWatching(bool watching);
    /// Replaces the previous file. New samples are read as the file grows.
    void openFile(SampleReaderPtr samples);

    void listen(const CollectorOptions& options);
    void stopListening();
    /// Describes the listening address and what has arrived. Empty while not listening.
    const QString& listeningText() const { return listeningText_; }

Q_SIGNALS:
    void changed();
    /// Emitted for the first machine of a file, and for each new sender.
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
