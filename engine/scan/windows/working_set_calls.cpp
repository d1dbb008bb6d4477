#include "engine/scan/windows/working_set_calls.h"

#include <psapi.h>

namespace fragscope {
namespace {

static_assert(sizeof(PageQuery) == sizeof(PSAPI_WORKING_SET_EX_INFORMATION));

constexpr std::size_t firstGuess = 4096;
constexpr int mostAttempts = 8;

/// QueryWorkingSet returns a count and then the entries. If the buffer is too small, the count is the number needed.
std::optional<std::vector<std::uint64_t>> listWorkingSet(HANDLE process) {
    std::vector<std::uint64_t> answer(firstGuess);
    for (int attempt = 0; attempt < mostAttempts && std::span(answer).size_bytes() <= MAXDWORD; ++attempt) {
        if (::QueryWorkingSet(process, answer.data(), static_cast<DWORD>(std::span(answer).size_bytes())) != 0) {
            answer.resize(std::min<std::size_t>(answer.front() + 1, answer.size()));
            answer.erase(answer.begin());
            return answer;
        }
        if (::GetLastError() != ERROR_BAD_LENGTH) {
            break;
        }
        // Leaves extra room, because the working set may be growing.
        answer.assign(answer.front() + answer.front() / 8 + firstGuess, 0);
    }
    return std::nullopt;
}

} // namespace

WorkingSetCalls workingSetCallsFor(HANDLE process, const Progress& progress) {
    return {[process] { return listWorkingSet(process); },
            [process, &progress](std::span<PageQuery> pages) {
                return !progress.cancelled() &&
                       ::QueryWorkingSetEx(process, pages.data(), static_cast<DWORD>(pages.size_bytes())) != 0;
            }};
}

} // namespace fragscope
