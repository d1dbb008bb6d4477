#pragma once

#include "engine/model/capture.h"
#include "tests/support/child_process.h"

#include <fmt/format.h>

namespace fragscope::test {

constexpr Bytes page = 4 * kibibyte;

/// The bitnesses that the targets were built for.
std::vector<int> targetWidths();

/// Throws if the scan fails.
CapturePtr scanned(Pid pid, Detail detail = Detail::Counters);

/// A real child that reshapes its address space on request. tests/targets has the commands.
class Target : public ChildProcess {
public:
    explicit Target(int bits = 64, std::string_view variant = {});

    /// Sends a command, and returns the numbers in the target's answer.
    template <typename... Arguments>
    std::vector<Address> ask(fmt::format_string<Arguments...> command, Arguments&&... arguments) {
        write(fmt::format(command, std::forward<Arguments>(arguments)...) + '\n');
        return readAnswer();
    }

    /// Maps unnamed anonymous memory with free space on both sides.
    Range map(Bytes size, std::string_view protection = "rw-");

    struct Library {
        std::string path;
        Address base = 0;
        Address code = 0;
        Address zeroedData = 0;
    };
    /// The known library, or a copy of it at `path`.
    Library loadLibrary(std::string path = {});
    std::string libraryPath() const;

    CapturePtr scan(Detail detail = Detail::Counters) const { return scanned(pid(), detail); }

private:
    std::vector<Address> readAnswer();

    int bits_;
};

} // namespace fragscope::test
