#pragma once

#include "engine/model/capture.h"
#include "engine/model/contents.h"
#include "engine/store/database/sqlite.h"

#include <functional>

namespace fragscope {

/// Appends captures to a database that has the schema. It keeps no statement, so between two calls the database may
/// be closed and opened again. It throws sql::Failure.
class CaptureWriter {
public:
    explicit CaptureWriter(sql::Database& database);
    CaptureWriter(const CaptureWriter&) = delete;
    CaptureWriter& operator=(const CaptureWriter&) = delete;
    ~CaptureWriter();

    /// `number` is above those so far.
    void append(const TitledCapture& titled, std::size_t number, Contents contents, std::size_t recording = 0);
    /// It remembers each process's last capture, in order to store only what changes. This lets go of the others.
    void forgetUnless(const std::function<bool(const Process&)>& isStillThere);
    /// Its row in the table "strings", which is added if need be.
    std::int64_t idOf(std::string_view text);

private:
    class Tables;
    std::unique_ptr<Tables> tables_;
};

} // namespace fragscope
