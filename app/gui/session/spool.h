#pragma once

#include "engine/store/writer/recording_writer.h"

#include <atomic>
#include <mutex>

namespace fragscope::gui {

/// The file in which Live keeps its captures until the user saves them. It is in the user's data folder, so that it
/// outlasts a crash. Any thread may use it.
class Spool {
public:
    /// Counters and pages take far more space than a layout. Once the file has this many bytes, they are kept only for
    /// every second capture. At twice this size they are kept for every fourth, and so on.
    static constexpr Bytes usualDetailBudget = 256 * mebibyte;

    struct Appended {
        std::size_t offset = 0;
        /// False if only the capture's layout was kept.
        bool isWhole = true;
    };

    /// The file is made at the first append().
    explicit Spool(Bytes detailBudget = usualDetailBudget);
    /// The spools that no running window owns, newest first. They stay on disk unless setNeeded(false) is called.
    static std::vector<std::shared_ptr<Spool>> abandoned();
    Spool(const Spool&) = delete;
    Spool& operator=(const Spool&) = delete;
    ~Spool();

    /// After one failure, every later call returns the same error.
    Result<Appended> append(const CapturePtr& capture, const Sample& machine);
    const std::filesystem::path& path() const { return path_; }
    /// Unless the file is marked as needed, the destructor deletes it.
    void setNeeded(bool needed) { isNeeded_ = needed; }

private:
    Result<void> write(const CapturePtr& capture, const Sample& sample);

    std::filesystem::path path_;
    Bytes detailBudget_;
    std::atomic<bool> isNeeded_ = false;
    std::mutex mutex_;
    /// The file is held by `claim_` for an abandoned spool, and otherwise by `writer_`.
    std::optional<OutputFile> claim_;
    std::optional<RecordingWriter> writer_;
    std::optional<Error> failure_;
};

} // namespace fragscope::gui
