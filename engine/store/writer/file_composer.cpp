#include "engine/store/writer/file_composer.h"

#include "engine/os/files.h"
#include "engine/store/database/schema.h"
#include "engine/store/writer/recording_copy.h"

#include <sqlite3.h>

namespace fragscope {
namespace {

Result<void> fill(sql::Database& database, const std::function<Result<void>(FileComposer&)>& compose) {
    // No journal is needed, as a file that fails half way is discarded. The commit still syncs the file to disk.
    database.execute("PRAGMA journal_mode = OFF; BEGIN");
    createSchema(database);
    FileComposer composer(database);
    return compose(composer).map([&] { database.execute("UPDATE file SET finished = 1; COMMIT"); });
}

} // namespace

std::size_t FileComposer::add(const TitledCapture& titled, Contents contents) {
    captures_.append(titled, ++lastNumber_, contents);
    return lastNumber_;
}

Result<std::ptrdiff_t> FileComposer::addRecording(const sql::Database& source, std::size_t recording, Contents contents,
                                                  Progress& progress) {
    const CopyTarget target{database_, captures_, ++recordingCount_, lastNumber_ + 1, contents};
    return copyRecording(source, recording, target, progress).map([this](CopiedRecording copied) {
        lastNumber_ = copied.lastNumber;
        return copied.numberShift;
    });
}

void FileComposer::setTitle(std::size_t number, std::string_view title) {
    database_.reused("UPDATE snapshots SET title = ? WHERE number = ?").with(title, number).step();
}

void FileComposer::list(const ListedCapture& capture) {
    database_.inserter("listed", 4).with(std::nullopt, capture.number, capture.isPinned, capture.side).step();
}

Result<void> composeFile(OutputFile& output, const std::function<Result<void>(FileComposer&)>& compose) {
    return output.replace([&](const std::filesystem::path& draft) -> Result<void> {
        try {
            sql::Database database(toUtf8(draft), sql::Database::Mode::Create);
            return fill(database, compose);
        } catch (const sql::Failure& failure) {
            return fail(Cause::System, failure.what());
        }
    });
}

Result<std::string> captureFileOf(const CapturePtr& capture) {
    try {
        auto database = sql::Database::inMemory();
        const auto addCapture = [&](FileComposer& file) {
            file.add({capture}, Contents::Included);
            return Result<void>();
        };
        return fill(database, addCapture).map([&] {
            sqlite3_int64 size = 0;
            const std::unique_ptr<unsigned char, void (*)(void*)> bytes(
                sqlite3_serialize(database.handle(), "main", &size, 0), sqlite3_free);
            return bytes ? std::string(bytes.get(), bytes.get() + size) : throw std::bad_alloc();
        });
    } catch (const sql::Failure& failure) {
        return fail(Cause::System, failure.what());
    }
}

} // namespace fragscope
