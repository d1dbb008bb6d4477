#pragma once

#include "engine/base/result.h"

#include <filesystem>
#include <functional>
#include <memory>

namespace fragscope {

class LockFile;

/// What is written. A file is replaced unasked only by one of its own kind.
enum class FileKind : std::uint8_t { Captures, Csv, Metrics, Picture };

/// What else the user has agreed to replace: in a file dialog, or with --force.
enum class Overwrite : std::uint8_t { OwnKind, AnyKind, EvenReadOnly };

/// How a writer uses its file, which decides who may wait for whom.
enum class Writing : std::uint8_t {
    /// It writes a new file and is done. It waits for nobody, since it would replace what they wrote.
    Once,
    /// It reads the file and writes it again with more, so it waits its turn behind others that will soon be done.
    Adding,
    /// It writes until it is stopped, as a recorder does.
    Lasting
};

/// What a replaced capture file must hold, that the new one lacks, to be kept as FILE.old.
enum class Backup : std::uint8_t { OfRecordings, OfAnyCapture };

struct OutputRequest {
    std::filesystem::path path;
    /// For whoever is refused meanwhile, such as "fragscope-cli record". The pid is added.
    std::string writer;
    FileKind kind = FileKind::Captures;
    Writing writing = Writing::Once;
    Overwrite overwrite = Overwrite::OwnKind;
    /// What to advise when only `overwrite` is in the way.
    std::string overwriteAdvice = "Choose another name.";
    Backup backup = Backup::OfRecordings;
};

/// The right to write one file, and the one way that fragscope does so. The new content goes into a draft beside the
/// file, which is untouched until publish(). Nobody else gets the right until this goes.
class OutputFile {
public:
    /// Fails, having changed nothing, if the file is being written, may not be replaced, or cannot be made.
    static Result<OutputFile> claim(OutputRequest request);

    OutputFile(OutputFile&& other) noexcept;
    OutputFile& operator=(OutputFile&& other) = delete;
    /// Removes a draft that was not published.
    ~OutputFile();

    /// Absolute, and behind any symbolic link.
    const std::filesystem::path& path() const { return path_; }
    /// As the user gave it.
    std::string name() const;
    /// Whether publish() would take the place of something.
    bool isOccupied() const;

    /// Makes an empty draft, and gives its path.
    Result<std::filesystem::path> startDraft();
    /// Puts the draft in the file's place. The old file may be kept, as Backup says.
    Result<void> publish();
    /// Both, with `write` between them. Its error should be a bare cause, such as "the disk is full".
    Result<void> replace(const std::function<Result<void>(const std::filesystem::path& draft)>& write);
    Result<void> replaceText(const std::function<void(std::ostream&)>& write);
    /// Deletes the file itself.
    void discard() const;

    /// A sentence that says where the replaced file went, or else empty.
    const std::string& keptNote() const { return keptNote_; }
    /// Sets a bare cause in a sentence, for a failure before publish() has worked.
    Error failure(Cause cause, std::string_view bareCause) const;

private:
    explicit OutputFile(OutputRequest request);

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
