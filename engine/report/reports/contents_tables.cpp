#include "engine/report/reports/contents_tables.h"

#include "engine/base/units.h"
#include "engine/model/naming.h"
#include "engine/report/table/table_builder.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

Cell bytesInHex(const MemoryWord& word) {
    std::string text;
    for (const char byte : word.bytes) {
        text += fmt::format("{}{:02x}", text.size() % 9 == 8 ? " " : "", static_cast<std::uint8_t>(byte));
    }
    return Cell::ifAny(text);
}

Cell bytesAsLetters(const MemoryWord& word) {
    std::string text = word.bytes;
    std::ranges::replace_if(text, [](char byte) { return byte < ' ' || byte > '~'; }, '.');
    return Cell::ifAny(text);
}

} // namespace

Table wordTable(const Capture& capture, std::vector<MemoryWord> words, std::string absence) {
    using Item = const MemoryWord&;
    TableBuilder<MemoryWord> rows("words", "Bytes", std::move(words));
    rows.column("start", "Address", Format::Hex, [](Item word) { return word.range.start; });
    rows.column("bytes", "Bytes", Format::Hex, bytesInHex, "In the order in which they lie in memory");
    rows.column("text", "ASCII", Format::Hex, bytesAsLetters);
    rows.column("points_to", "Points into", Format::Text, [absence = std::move(absence)](Item word) {
        return word.bytes.empty() ? Cell(formatSize(word.range.size()) + ' ' + absence)
                                  : Cell::ifAny(word.pointee.value_or(Pointee()).name);
    });
    rows.column("value", "As a number", Format::Hex,
                [](Item word) { return word.bytes.empty() ? Cell() : Cell(formatAddress(word.value)); });
    rows.column("present", "Present", Format::Text, [](Item word) { return !word.bytes.empty(); });
    rows.locateBy(&MemoryWord::range);
    rows.table.brief = {"start", "bytes", "text", "points_to"};
    rows.table.addressDigits = addressDigits(capture.limits().space());
    return rows.table;
}

Table textTable(const CapturePtr& capture, std::vector<FoundText> texts) {
    using Item = const FoundText&;
    TableBuilder<FoundText> rows("strings", "Text", std::move(texts));
    rows.rangeColumns(&FoundText::range);
    rows.column("encoding", "Encoding", Format::Text, [](Item found) { return nameOf(found.encoding); });
    rows.column("region", "In", Format::Text,
                [capture](Item found) { return blockName(*capture, capture->regionHolding(found.range.start)); });
    rows.column("text", "Text", Format::Text, &FoundText::text);
    rows.locateBy(&FoundText::range);
    rows.table.brief = {"start", "encoding", "region", "text"};
    rows.table.addressDigits = addressDigits(capture->limits().space());
    return rows.table;
}

Report textsReport(const CapturePtr& capture, FoundTexts found, std::string_view absence) {
    std::string heading = fmt::format("{} in {}.", formatCount(found.texts.size(), "text"), formatSize(found.read));
    if (found.absent > 0) {
        heading += fmt::format(" Another {} is {}, and was not read.", formatSize(found.absent), absence);
    }
    if (found.stoppedAt) {
        heading += fmt::format(" The search stopped at its limit, at {}.", formatAddress(*found.stoppedAt));
    }
    return {.heading = heading,
            .fields = {{"read_bytes", "", Format::Size, found.read},
                       {"absent_bytes", "", Format::Size, found.absent},
                       {"stopped_at", "", Format::Hex, found.stoppedAt}},
            .tables = {textTable(capture, std::move(found.texts))}};
}

} // namespace fragscope
