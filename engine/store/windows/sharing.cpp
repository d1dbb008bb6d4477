#include "engine/store/sharing.h"

#include <sqlite3.h>
#include <windows.h>

#include <string_view>

namespace fragscope {
namespace {

/// SQLite's own sharing mode forbids renaming an open file. This allows it, except for a database opened for writing.
HANDLE WINAPI openForSqlite(LPCWSTR name, DWORD access, DWORD sharing, LPSECURITY_ATTRIBUTES security, DWORD creation,
                            DWORD flags, HANDLE model) {
    const std::wstring_view text = name;
    const bool mayMove = (access & GENERIC_WRITE) == 0 || text.ends_with(L"-wal") || text.ends_with(L"-shm");
    return ::CreateFileW(name, access, sharing | (mayMove ? FILE_SHARE_DELETE : 0), security, creation, flags, model);
}

} // namespace

void allowReplacingOpenDatabases() {
    [[maybe_unused]] static const int once = [] {
        sqlite3_vfs* const files = sqlite3_vfs_find(nullptr);
        return files->xSetSystemCall(files, "CreateFileW", reinterpret_cast<sqlite3_syscall_ptr>(openForSqlite));
    }();
}

} // namespace fragscope
