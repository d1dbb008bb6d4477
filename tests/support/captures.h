#pragma once

#include "engine/import/linux/capture.h"
#include "engine/model/capture.h"
#include "engine/store/writer/recording_writer.h"

#include <iosfwd>
#include <stdexcept>

namespace fragscope {

std::ostream& operator<<(std::ostream& out, Range range);

} // namespace fragscope

namespace fragscope::test {

/// Throws if the result is an error, which fails the test with the error's message.
template <typename T>
T valueOf(Result<T> result) {
    if (!result) {
        throw std::runtime_error(result.error().text());
    }
    if constexpr (!std::is_void_v<T>) {
        return std::move(*result);
    }
}

/// The error's whole text, or "no error".
template <typename T>
std::string errorOf(const Result<T>& result) {
    return result ? "no error" : result.error().text();
}

/// A 32-bit Linux process, the same one every time.
CaptureInfo someInfo();

ProcMaps parseMaps(std::string_view text);
/// From the text of maps or smaps. Images are found by their shape.
CapturePtr fromMaps(std::string_view text, CaptureInfo info = someInfo());

/// A capture in which every address is unknown.
CapturePtr allUnknown(const CaptureInfo& info = someInfo());

/// Used regions of one to four pages, in turn an image, private and reserved, some with a free page after.
CapturePtr manyRegions(std::size_t count);

const Region& regionAt(const Capture& capture, Address address);
const std::string& ownerAt(const Capture& capture, Address address);
bool tilesItsSpace(const Capture& capture);

/// Every field of every region and module, with strings spelt out, for comparing captures.
std::string spellOut(const Capture& capture);

/// The capture that a report on this SOURCE would be about.
CapturePtr chosenOf(const std::string& source);

/// Saves the captures, including their programs' arguments.
void save(const std::string& path, const std::vector<TitledCapture>& captures);
RecordingWriter recordingAt(const std::string& path);
std::vector<TitledCapture> loadAll(const std::string& path);

} // namespace fragscope::test
