#include "engine/store/save.h"

#include "engine/store/capture_writer.h"
#include "engine/store/files.h"
#include "engine/store/schema.h"

#include <sqlite3.h>

namespace fragscope {
namespace {

Result<void> writeNewFile(const std::filesystem::path& path, std::span<const TitledCapture> captures,
                          Progress& progress) {
    try {
        const sql::Database database(toUtf8(path), sql::Database::Mode::Create);
        // No journal: a file that fails half way is thrown away whole. The commit still syncs it to disk.
        database.execute("PRAGMA journal_mode = OFF; BEGIN");
        createSchema(database);
        CaptureWriter writer(database);
        for (std::size_t i = 0; i < captures.size(); ++i) {
            if (progress.cancelled()) {
                return failCancelled();
            }
            progress.report(i, captures.size());
            writer.append(captures[i]);
        }
        database.execute("UPDATE file SET finished = 1; COMMIT");
        return {};
    } catch (const sql::Failure& failure) {
        return fail(Cause::System, failure.what());
    }
}

} // namespace

Result<void> saveCaptures(const std::filesystem::path& path, std::span<const TitledCapture> captures,
                          Progress& progress) {
    const auto write = [&](const std::filesystem::path& temporary) {
        return writeNewFile(temporary, captures, progress);
    };
    return replaceFile(path, write).map([&] { removeLogOf(path); });
}

Result<std::string> captureFileOf(const CapturePtr& capture) {
    try {
        const auto database = sql::Database::inMemory();
        database.execute("BEGIN");
        createSchema(database);
        CaptureWriter(database).append({capture});
        database.execute("UPDATE file SET finished = 1; COMMIT");
        sqlite3_int64 size = 0;
        const std::unique_ptr<unsigned char, void (*)(void*)> bytes(
            sqlite3_serialize(database.handle(), "main", &size, 0), sqlite3_free);
        return bytes ? std::string(bytes.get(), bytes.get() + size) : throw std::bad_alloc();
    } catch (const sql::Failure& failure) {
        return fail(Cause::System, failure.what());
    }
}

} // namespace fragscope
