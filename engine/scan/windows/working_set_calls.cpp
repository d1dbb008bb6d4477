#include "engine/scan/windows/working_set_calls.h"

#include <psapi.h>

namespace fragscope {
namespace {

constexpr std::size_t firstGuess = 4096;
constexpr int mostAttempts = 8;

/// QueryWorkingSet returns a count and then the entries. If the buffer is too small, the count is the number needed.
std::optional<std::vector<std::uint64_t>> listWorkingSet(HANDLE process) {
    std::vector<ULONG_PTR> answer(firstGuess);
    for (int attempt = 0; attempt < mostAttempts && std::span(answer).size_bytes() <= MAXDWORD; ++attempt) {
        if (::QueryWorkingSet(process, answer.data(), static_cast<DWORD>(std::span(answer).size_bytes())) != 0) {
            const auto entries =
                std::span(answer).first(std::min<std::size_t>(answer.front() + 1, answer.size())).subspan(1);
            return std::vector<std::uint64_t>(entries.begin(), entries.end());
        }
        if (::GetLastError() != ERROR_BAD_LENGTH) {
            break;
        }
        // Leaves extra room, because the working set may be growing.
        answer.assign(answer.front() + answer.front() / 8 + firstGuess, 0);
    }
    return std::nullopt;
}

bool queryPages(HANDLE process, std::span<PageQuery> pages) {
    std::vector<PSAPI_WORKING_SET_EX_INFORMATION> answer(pages.size());
    for (std::size_t i = 0; i < pages.size(); ++i) {
        answer[i].VirtualAddress = toPointer(pages[i].address);
    }
    if (::QueryWorkingSetEx(process, answer.data(), static_cast<DWORD>(std::span(answer).size_bytes())) == 0) {
        return false;
    }
    for (std::size_t i = 0; i < pages.size(); ++i) {
        pages[i].attributes = answer[i].VirtualAttributes.Flags;
    }
    return true;
}

} // namespace

WorkingSetCalls workingSetCallsFor(HANDLE process, const Progress& progress) {
    return {[process] { return listWorkingSet(process); },
            [process, &progress](std::span<PageQuery> pages) {
                return !progress.cancelled() && queryPages(process, pages);
            }};
}

} // namespace fragscope
