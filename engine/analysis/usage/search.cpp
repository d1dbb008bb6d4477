#include "engine/analysis/usage/search.h"

#include "engine/analysis/usage/totals.h"
#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/model/naming.h"

namespace fragscope {
namespace {

enum class Closeness : std::uint8_t { None, InPath, InName, WholeName };

Closeness closenessOf(std::string_view path, std::string_view text, Os os) {
    const std::string_view name = fileName(path, os);
    // "libc" should find libc.so.6 before libcrypto.so.
    if (equalsIgnoringCase(name, text) || equalsIgnoringCase(name.substr(0, name.find('.')), text)) {
        return Closeness::WholeName;
    }
    if (containsIgnoringCase(name, text)) {
        return Closeness::InName;
    }
    return containsIgnoringCase(path, text) ? Closeness::InPath : Closeness::None;
}

std::vector<Range> searchNames(const Capture& capture, std::string_view text) {
    std::vector<Closeness> byString;
    byString.reserve(capture.stringCount());
    for (std::size_t id = 0; id < capture.stringCount(); ++id) {
        const std::string& name = capture.text(static_cast<StringId>(id));
        byString.push_back(std::max(
            closenessOf(name, text, capture.process().os),
            plainOwner(name) == name ? Closeness::None : closenessOf(plainOwner(name), text, capture.process().os)));
    }
    std::vector<std::pair<Closeness, Range>> found;
    for (const RegionSpan allocation : allocationsOf(capture)) {
        const Region& region = capture.regions()[mainRegionOf(capture, allocation)];
        const Closeness closeness = std::max({byString[indexOf(region.owner)], byString[indexOf(region.label)],
                                              byString[indexOf(capture.meaningOf(region.label).subject)]});
        if (closeness != Closeness::None) {
            found.emplace_back(closeness, capture.rangeOf(allocation));
        }
    }
    std::ranges::stable_sort(found, std::greater(), &std::pair<Closeness, Range>::first);
    std::vector<Range> matches;
    std::ranges::transform(found, std::back_inserter(matches), &std::pair<Closeness, Range>::second);
    return matches;
}

} // namespace

std::vector<Range> search(const Capture& capture, std::string_view text) {
    text = trimmed(text);
    // Explorer's "Copy as path" and shells put quotes around a path.
    if (text.size() > 2 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'')) {
        text = text.substr(1, text.size() - 2);
    }
    if (text.empty()) {
        return {};
    }
    const auto address = parseAddress(text);
    const bool surelyAddress = address && containsIgnoringCase(text, "0x");
    std::vector<Range> matches = surelyAddress ? std::vector<Range>() : searchNames(capture, text);
    if (matches.empty() && address && capture.limits().space().contains(*address)) {
        matches.push_back(capture.regionHolding(*address).range);
    }
    return matches;
}

} // namespace fragscope
