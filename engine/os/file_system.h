#pragma once

#include "engine/base/pid.h"

#include <tl/expected.hpp>

#include <filesystem>
#include <memory>
#include <system_error>

namespace fragscope {

// What writing files safely needs of the system. The build picks the file that implements it.

/// A file that one owner holds at a time. It is removed when this goes, and is free again if the owner is killed.
class LockFile {
public:
    virtual ~LockFile() = default;
};

struct LockAttempt {
    /// Null if another owner holds it, in this process or another.
    std::unique_ptr<LockFile> lock;
    /// That owner's note. It is empty while the lock changes hands.
    std::string note;
};

tl::expected<LockAttempt, std::error_code> tryLock(const std::filesystem::path& path, std::string_view note);

/// On Windows a new file takes its folder's access list either way.
enum class Readers : std::uint8_t { OwnerAlone, Usual };

/// Fails if the file exists.
std::error_code createEmptyFile(const std::filesystem::path& path, Readers readers);

/// Also true, for root too, of a file that nobody is allowed to write.
bool isReadOnly(const std::filesystem::path& path);

// Both work on a file that is read-only, or that a fragscope has open for reading. That reader keeps the old file.

std::error_code moveOver(const std::filesystem::path& from, const std::filesystem::path& to);
/// Does nothing if there is no such file.
void discardFile(const std::filesystem::path& path);

Pid ownPid();

} // namespace fragscope
