#include "tests/support/target.h"

#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/os/files.h"
#include "engine/scan/scan.h"
#include "tests/support/captures.h"

namespace fragscope::test {

std::vector<int> targetWidths() {
    return FRAGSCOPE_HAS_32_BIT != 0 ? std::vector{32, 64} : std::vector{64};
}

CapturePtr scanned(Pid pid, Detail detail) {
    Progress progress;
    return valueOf(scanProcess({pid, detail}, progress));
}

Target::Target(int bits, std::string_view variant)
    : ChildProcess({fmt::format(FRAGSCOPE_TARGET_DIR "/target{}{}" FRAGSCOPE_PROGRAM_SUFFIX, bits, variant)}),
      bits_(bits) {
    readAnswer();
}

std::vector<Address> Target::readAnswer() {
    const std::string line = readLine();
    std::vector<Address> numbers;
    for (const std::string_view word : splitWords(line)) {
        if (const auto number = parseNumber<Address>(word)) {
            numbers.push_back(*number);
        }
    }
    return numbers;
}

Range Target::map(Bytes size, std::string_view protection) {
    const Address start = ask("map {} {}", size, protection).at(0);
    return {start, start + size};
}

std::string Target::libraryPath() const {
    const auto path = pathFromUtf8(fmt::format(FRAGSCOPE_TARGET_DIR "/libknown{}" FRAGSCOPE_LIBRARY_SUFFIX, bits_));
    return toUtf8(std::filesystem::absolute(path).make_preferred());
}

Target::Library Target::loadLibrary(std::string path) {
    path = path.empty() ? libraryPath() : path;
    const std::vector<Address> answer = ask(R"(library "{}")", path);
    return {path, answer.at(0), answer.at(1), answer.at(2)};
}

} // namespace fragscope::test
