#pragma once

#include "engine/model/capture.h"
#include "engine/model/contents.h"
#include "engine/store/database/sqlite.h"

#include <functional>

namespace fragscope {

/// Appends captures to a database that has the schema. It keeps no prepared statement, so the database may be closed
/// and reopened between calls. It throws sql::Failure.
class CaptureWriter {
public:
    explicit CaptureWriter(sql::Database& database);
    CaptureWriter(const CaptureWriter&) = delete;
    CaptureWriter& operator=(const CaptureWriter&) = delete;
    ~CaptureWriter();

    /// `number` must be higher than that of every capture so far.
    void append(const TitledCapture& titled, std::size_t number, Contents contents, std::size_t recording = 0);
    /// The writer remembers each process's last capture, in order to store only what changes. This frees that state for
    /// the processes that `isStillThere` rejects.
    void forgetUnless(const std::function<bool(const Process&)>& isStillThere);
    /// The id of `text` in the table "strings". The row is added if needed.
    std::int64_t idOf(std::string_view text);

private:
    class Tables;
    std::unique_ptr<Tables> tables_;
};

} // namespace fragscope
