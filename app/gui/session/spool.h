#pragma once

#include "engine/store/writer/recording_writer.h"

#include <mutex>

namespace fragscope::gui {

/// The file in which Live keeps its captures until the user saves them. It is in the user's data folder, so that it
/// outlasts a crash. Any thread may use it.
class Spool {
public:
    /// Counters and pages take far more room than a layout. After this many bytes they are kept for every second
    /// capture, after as many again for every fourth, and so on.
    static constexpr Bytes usualDetailBudget = 256 * mebibyte;

    struct Appended {
        std::size_t offset = 0;
        /// False if only its layout was kept.
        bool isWhole = true;
    };

    /// The file is made at the first append().
    explicit Spool(Bytes detailBudget = usualDetailBudget);
    /// Those that no running window has, newest first. They stay on disk unless setNeeded(false) is called.
    static std::vector<std::shared_ptr<Spool>> abandoned();
    Spool(const Spool&) = delete;
    Spool& operator=(const Spool&) = delete;
    ~Spool();

    /// After one failure, every call fails alike.
    Result<Appended> append(const CapturePtr& capture, const Sample& machine);
    const std::filesystem::path& path() const { return path_; }
    /// Unless it is needed, the file goes with this object.
    void setNeeded(bool needed) { isNeeded_ = needed; }

private:
    Result<void> write(const CapturePtr& capture, const Sample& sample);

    std::filesystem::path path_;
    Bytes detailBudget_;
    std::atomic<bool> isNeeded_ = false;
    std::mutex mutex_;
    /// One or the other holds the file: that of an abandoned spool, or the writer.
    std::optional<OutputFile> claim_;
    std::optional<RecordingWriter> writer_;
    std::optional<Error> failure_;
};

} // namespace fragscope::gui
