#include "engine/store/reader/capture_file.h"

#include "engine/analysis/names/names.h"

#include <fmt/format.h>

namespace fragscope {

Result<CapturePtr> CaptureFile::load(const CaptureEntry& entry, Progress& progress) {
    return withReader([&](const CaptureReader& reader) { return reader.load(entry, progress); }).map(withNames);
}

Result<void> CaptureFile::withEntries(const std::function<void(std::span<const CaptureEntry>)>& look) {
    return withReader([&](CaptureReader& reader) { return reader.catchUp().map([&] { look(reader.entries()); }); });
}

Result<CaptureEntry> CaptureFile::entryNumbered(std::size_t number) {
    Result<CaptureEntry> result = fail(Cause::NotFound, fmt::format("The file has no capture {}.", number));
    const auto find = [&](std::span<const CaptureEntry> entries) {
        const auto found = std::ranges::lower_bound(entries, number, {}, &CaptureEntry::number);
        if (found != entries.end() && found->number == number) {
            result = *found;
        }
    };
    return withEntries(find).and_then([&] { return result; });
}

bool CaptureFile::isFinished() {
    return withReader([](const CaptureReader& reader) { return reader.finished(); });
}

Result<std::ptrdiff_t> CaptureFile::copyInto(FileComposer& file, std::size_t recording, Contents contents,
                                             Progress& progress) {
    return withReader(
        [&](const CaptureReader& reader) { return reader.copyInto(file, recording, contents, progress); });
}

} // namespace fragscope
