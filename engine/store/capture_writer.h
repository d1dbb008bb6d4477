#pragma once

#include "engine/model/capture.h"
#include "engine/store/sqlite.h"

#include <functional>

namespace fragscope {

/// Appends captures to a database that has the schema and no capture yet. It throws sql::Failure.
class CaptureWriter {
public:
    explicit CaptureWriter(const sql::Database& database);
    CaptureWriter(const CaptureWriter&) = delete;
    CaptureWriter& operator=(const CaptureWriter&) = delete;
    ~CaptureWriter();

    void append(const TitledCapture& titled);
    /// It remembers each process's last capture, in order to store only what changes. This lets go of the others.
    void forgetUnless(const std::function<bool(const Process&)>& isStillThere);

private:
    class Tables;
    std::unique_ptr<Tables> tables_;
};

} // namespace fragscope
