#include "engine/doctor/known_child.h"

#include "engine/base/text.h"
#include "engine/os/files.h"
#include "engine/os/program.h"

#include <fmt/format.h>

#include <cstdlib>
#include <sstream>

namespace fragscope {
namespace {

constexpr std::size_t shapeSize = 64 * mebibyte;
constexpr std::int64_t unknown = -1;

/// Leaves every third block free, so that the heap has holes.
void shapeHeap() {
    static std::array<void* volatile, 12'000> blocks{};
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        const std::size_t size = 1100 + i % 7 * 100;
        blocks[i] = std::malloc(size);
        std::fill_n(static_cast<volatile char*>(blocks[i]), blocks[i] ? size : 0, 1);
    }
    for (std::size_t i = 0; i < blocks.size(); i += 3) {
        std::free(blocks[i]);
    }
}

Result<void> beScanned(std::istream& in, std::ostream& out) {
    char* const start = own_memory::reserveAndCommitHalf(shapeSize);
    if (!start) {
        return fail(Cause::System, "The system refused 64 MiB of address space.");
    }
    std::fill_n(static_cast<volatile char*>(start) + shapeSize / 2, 6 * mebibyte, 1);
    shapeHeap();

    const std::optional<Bytes> resident = own_memory::residentBytesIn(start, shapeSize);
    const own_memory::LargestRequest largest = own_memory::largestRequest();
    out << reinterpret_cast<std::uintptr_t>(start) << ' ' << (resident ? static_cast<std::int64_t>(*resident) : unknown)
        << ' ' << largest.size << ' ' << largest.within.start << ' ' << largest.within.end << ' ' << std::flush;
    // These come last, since writing for the first time may allocate.
    out << own_memory::usedBytes() << ' ' << own_memory::heapBytesInUse() << '\n' << std::flush;
    in.get();
    return {};
}

} // namespace

Result<void> actAsChild(ChildRole role, std::istream& in, std::ostream& out) {
    if (role == ChildRole::Scanned) {
        return beScanned(in, out);
    }
    [[maybe_unused]] static void* const volatile kept = std::malloc(tracedBlockSize);
    return {};
}

std::vector<std::string> commandFor(ChildRole role) {
#ifdef FRAGSCOPE_STATIC
    // A static program cannot be traced. Every Linux has a dd, which allocates a block of the size that it is given.
    if (role == ChildRole::Traced) {
        return {"dd", "if=/dev/zero", "of=/dev/null", "count=1", fmt::format("bs={}", tracedBlockSize)};
    }
#endif
    return {toUtf8(ownProgram()), "doctor", "--as-child", std::string(nameOf(role))};
}

Result<ChildsAnswers> awaitAnswers(Subprocess& child) {
    std::string text;
    for (std::string more; !text.ends_with('\n') && !(more = child.read(interruption())).empty();) {
        text += more;
    }
    ChildsAnswers answers;
    std::int64_t resident = 0;
    std::istringstream numbers(text);
    numbers >> answers.shape.start >> resident >> answers.largest.size >> answers.largest.within.start >>
        answers.largest.within.end >> answers.used >> answers.heapInUse;
    if (!numbers) {
        return fail(Cause::System, fmt::format("The child did not answer. {}", trimmed(child.errors())));
    }
    answers.shape.end = answers.shape.start + shapeSize;
    answers.residentInShape = resident == unknown ? std::nullopt : std::optional<Bytes>(resident);
    return answers;
}

} // namespace fragscope
