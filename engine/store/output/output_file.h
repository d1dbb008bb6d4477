#pragma once

#include "engine/base/result.h"

#include <filesystem>
#include <functional>
#include <memory>

namespace fragscope {

class LockFile;

/// The kind of file that is written. Without the user's consent, a file is replaced only by one of the same kind.
enum class FileKind : std::uint8_t { Captures, Csv, Metrics, Picture, Stacks, Report };

/// What else the user has agreed to replace: in a file dialog, or with --force.
enum class Overwrite : std::uint8_t { OwnKind, AnyKind, EvenReadOnly };

/// How a writer uses its file, which decides who may wait for whom.
enum class Writing : std::uint8_t {
    /// Writes a new file and is done. It does not wait for another writer, since it would replace that writer's work.
    Once,
    /// Reads the file and rewrites it with additions. It waits for other writers, unless they are Lasting.
    Adding,
    /// Writes until it is stopped, as a recorder does.
    Lasting
};

/// A replaced capture file is kept as FILE.old if it holds something of this sort that the new file lacks.
enum class Backup : std::uint8_t { OfRecordings, OfAnyCapture };

struct OutputRequest {
    std::filesystem::path path;
    /// The name that other writers see when they are refused, such as "fragscope-cli record". The pid is added.
    std::string writer;
    FileKind kind = FileKind::Captures;
    Writing writing = Writing::Once;
    Overwrite overwrite = Overwrite::OwnKind;
    /// What to advise when only `overwrite` is in the way.
    std::string overwriteAdvice = "Choose another name.";
    Backup backup = Backup::OfRecordings;
};

/// The exclusive right to write one file, held until this object is destroyed. All of fragscope's output files go
/// through it. The new content goes into a draft beside the file, and the file is untouched until publish().
class OutputFile {
public:
    /// Fails, having changed nothing, if the file is being written, may not be replaced, or cannot be made.
    static Result<OutputFile> claim(OutputRequest request);

    OutputFile(OutputFile&& other) noexcept;
    OutputFile& operator=(OutputFile&& other) = delete;
    /// Removes a draft that was not published.
    ~OutputFile();

    /// The absolute path, with symbolic links resolved.
    const std::filesystem::path& path() const { return path_; }
    /// The path as the user gave it.
    std::string name() const;
    /// Whether publish() would replace a file that is not empty.
    bool isOccupied() const;

    /// Makes an empty draft, and gives its path.
    Result<std::filesystem::path> startDraft();
    /// Puts the draft in the file's place. The old file may be kept, as Backup says.
    Result<void> publish();
    /// Calls startDraft(), `write` and publish(). `write` should fail with a bare cause, such as "the disk is full".
    Result<void> replace(const std::function<Result<void>(const std::filesystem::path& draft)>& write);
    Result<void> replaceText(const std::function<void(std::ostream&)>& write);
    /// Deletes the file itself.
    void discard() const;

    /// A sentence that says where the replaced file went, or else empty.
    const std::string& keptNote() const { return keptNote_; }
    /// Turns a bare cause into a full message. Use it only until publish() has succeeded.
    Error failure(Cause cause, std::string_view bareCause) const;

private:
    explicit OutputFile(OutputRequest request);

    Error refusal(Cause cause, std::string_view bareCause, std::string advice) const;
    Result<void> acquire();
    Result<void> resolvePath();
    Result<void> lock();
    Result<void> checkOccupant() const;
    Result<OutputFile> claimBackup() const;
    std::filesystem::path hiddenBeside(const char* suffix) const;

    OutputRequest request_;
    std::filesystem::path path_;
    std::unique_ptr<LockFile> lock_;
    std::string keptNote_;
};

} // namespace fragscope
