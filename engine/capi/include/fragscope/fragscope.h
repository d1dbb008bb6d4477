/* fragscope: what an operation pages in, and who owns it, from inside a program.
 *
 * Take a snapshot, act, take another, and compare the two. Every function may be called from any thread; calls run
 * one at a time. None may be called from a signal handler. The library keeps its own memory separate and leaves it
 * out of snapshots, so two snapshots taken back to back show no difference. */

#ifndef FRAGSCOPE_FRAGSCOPE_H
#define FRAGSCOPE_FRAGSCOPE_H

/* NOLINTBEGIN: this is C. */

#include <stdint.h>

#if !defined(_WIN32)
#define FRAGSCOPE_API __attribute__((visibility("default")))
#elif defined(FRAGSCOPE_BUILDING_API)
#define FRAGSCOPE_API __declspec(dllexport)
#else
#define FRAGSCOPE_API __declspec(dllimport)
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum fragscope_status {
    FRAGSCOPE_OK = 0,
    /* A null pointer, a handle that was freed and cleared, an unknown form, or snapshots that cannot be compared. */
    FRAGSCOPE_ERROR_ARGUMENT = 1,
    /* There is no such process or folder, or the process has exited. */
    FRAGSCOPE_ERROR_NOT_FOUND = 2,
    FRAGSCOPE_ERROR_DENIED = 3,
    FRAGSCOPE_ERROR_OUT_OF_MEMORY = 4,
    FRAGSCOPE_ERROR_SYSTEM = 5
} fragscope_status;

typedef enum fragscope_form {
    /* A line for each allocation. */
    FRAGSCOPE_BRIEF = 0,
    /* A line for each contiguous run of pages, with its attributes. */
    FRAGSCOPE_VERBOSE = 1
} fragscope_form;

/* One process's address space and working set at one moment. It never changes. */
typedef struct fragscope_snapshot fragscope_snapshot;

/* The changes from one snapshot to another, in bytes. */
typedef struct fragscope_totals {
    /* The change in the working set, and its two parts. */
    int64_t net_bytes;
    int64_t private_delta_bytes;
    int64_t shared_delta_bytes;
    /* What was paged in, and its two parts. Shared means that other processes can map the same pages. */
    uint64_t in_bytes;
    uint64_t private_bytes;
    uint64_t shared_bytes;
    uint64_t out_bytes;
    /* Address space that became used, and address space that became free. */
    uint64_t added_bytes;
    uint64_t removed_bytes;
} fragscope_totals;

/* In place of a pid: the calling process. */
#define FRAGSCOPE_SELF 0

/* On failure *snapshot is NULL. */
FRAGSCOPE_API fragscope_status fragscope_snapshot_take(uint32_t pid, fragscope_snapshot** snapshot);

/* Frees *snapshot and sets it to NULL. No other thread may be about to use it. */
FRAGSCOPE_API fragscope_status fragscope_snapshot_free(fragscope_snapshot** snapshot);

/* The largest request that the system could place at an address of its choice, ignoring resource limits. */
FRAGSCOPE_API fragscope_status fragscope_snapshot_largest_usable(const fragscope_snapshot* snapshot, uint64_t* bytes);

/* Writes a .fragscope file that only its owner can read. The program's arguments are left out. The path is UTF-8.
 * An old capture file is replaced only once the new one is complete. A read-only file, or a file of another kind, is
 * never replaced. Only this call allocates from the program's own heap, so do not make it between two snapshots. */
FRAGSCOPE_API fragscope_status fragscope_snapshot_save(const fragscope_snapshot* snapshot, const char* path);

FRAGSCOPE_API fragscope_status fragscope_compare(const fragscope_snapshot* before, const fragscope_snapshot* after,
                                                 fragscope_totals* totals);

/* The totals, what is no longer in memory and what was paged in, as lines of UTF-8. On failure *text is NULL. */
FRAGSCOPE_API fragscope_status fragscope_report(const fragscope_snapshot* before, const fragscope_snapshot* after,
                                                fragscope_form form, char** text);

/* Frees *text and sets it to NULL. Never pass a report to free(). */
FRAGSCOPE_API fragscope_status fragscope_report_free(char** text);

/* Why this thread's last failed call failed, in UTF-8; empty if none has. The text is valid until the next failure. */
FRAGSCOPE_API const char* fragscope_last_error(void);

#ifdef __cplusplus
}
#endif

/* NOLINTEND */

#endif
