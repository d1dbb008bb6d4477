#include "engine/import/listings/failed_request.h"

#include "engine/base/text.h"
#include "engine/model/limits.h"

namespace fragscope::formats {
namespace {

/// The text before and after the size in a message, in lower case.
struct Phrase {
    std::string_view before;
    std::string_view after;
    Bytes unit = 1;
};

// Android's "Failed to allocate a N byte allocation" is left out: it is about room inside the Java heap.
constexpr std::array<Phrase, 11> phrases{{
    {"failed to map ", " bytes"},
    {"failed to allocate ", " bytes"},
    {"outofmemoryerror: requested ", " bytes"},
    {"memory allocation of ", " bytes failed"},
    {"could not allocate ", " bytes"},
    {"couldn't allocate ", "-byte"},
    {"trying to allocate: ", "b"},
    {"out of memory. size=", ""},
    {"failed anonymous mmap(0x0, ", ","},
    {"failed anonymous mmap((nil), ", ","},
    {"pthread_create (", "kb stack) failed", kibibyte},
}};

} // namespace

std::optional<Bytes> failedRequestIn(const Line& line) {
    const std::string lower = lowerCase(std::string(line.text));
    for (const Phrase& phrase : phrases) {
        const std::string_view rest = Line{.text = lower}.after(phrase.before);
        const Bytes count = leadingNumber(rest).value_or(0);
        if (count > 0 && count <= highestCeiling / phrase.unit &&
            rest.substr(std::to_string(count).size()).starts_with(phrase.after)) {
            return count * phrase.unit;
        }
    }
    return std::nullopt;
}

} // namespace fragscope::formats
