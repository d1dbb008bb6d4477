// VMMap's own .mmp files. This follows descriptions of the format, and has not been tried on a file from VMMap.

#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/import/listings/vmmap_rows.h"

#include <fmt/format.h>
#include <pugixml.hpp>

namespace fragscope::formats {
namespace {

/// Type names indexed by UseType, for a region that has no Type attribute.
constexpr std::array<std::string_view, 11> typeNames{"Heap",         "Thread Stack", "Image",   "Mapped File",
                                                     "Private Data", "Shareable",    "Free",    "",
                                                     "Managed Heap", "Page Table",   "Unusable"};

std::optional<Bytes> numberIn(pugi::xml_node node, const char* attribute) {
    return parseNumber<Bytes>(trimmed(node.attribute(attribute).value()));
}

std::optional<Address> addressOf(pugi::xml_node node) {
    // An address above 2 GiB may have been written as a signed number.
    const auto wrapped = parseNumber<std::int32_t>(node.attribute("Address").value());
    return wrapped ? static_cast<std::uint32_t>(*wrapped) : numberIn(node, "Address");
}

class XmlReader {
public:
    explicit XmlReader(Import& import) : import_(import), text_(import.text) {}

    void run() {
        pugi::xml_document document;
        // Parsed as a fragment, because the XML may have a prompt or a code fence around it.
        const pugi::xml_parse_result parsed = document.load_buffer(
            import_.text.data(), import_.text.size(), pugi::parse_default | pugi::parse_fragment, pugi::encoding_utf8);
        if (!parsed) {
            throw Refusal(fmt::format("line {} is not well-formed XML ({})", lineAt(parsed.offset),
                                      lowerCase(parsed.description())),
                          "The file may be cut short. Save or copy it again.");
        }
        for (const pugi::xml_node root : document.children()) {
            for (const pugi::xml_node snapshot : root.child("Snapshots").children("Snapshot")) {
                listing_.info.process.pid = leadingId(root.attribute("PID").value());
                listing_.gapsAreFree = true;
                for (const pugi::xml_node region : snapshot.child("MemoryRegions").children("Region")) {
                    readAllocation(region);
                }
                listing_.finish(import_);
            }
        }
    }

private:
    void readAllocation(pugi::xml_node region) {
        if (import_.progress.cancelled()) {
            throw Refusal("cancelled");
        }
        // Page tables are in the kernel's memory, and have no place in the address space.
        if (typeOf(region) == "Page Table") {
            return;
        }
        const auto allocation = readRow(region);
        if (!allocation) {
            return;
        }
        std::vector<VmmapRow> blocks;
        for (const pugi::xml_node child : region.children("Region")) {
            if (auto block = readRow(child)) {
                blocks.push_back(std::move(*block));
            }
        }
        std::ranges::stable_sort(blocks, {}, &VmmapRow::range);
        addVmmapAllocation(*allocation, blocks, listing_);
    }

    static std::string_view typeOf(pugi::xml_node region) {
        const std::string_view text = region.attribute("Type").value();
        const Bytes code = numberIn(region, "UseType").value_or(typeNames.size());
        return text.empty() && code < typeNames.size() ? typeNames[code] : text;
    }

    std::optional<VmmapRow> readRow(pugi::xml_node region) {
        const std::size_t line = lineAt(region.offset_debug());
        const auto size = numberIn(region, "Size");
        const auto range = rangeOfSize(addressOf(region), size);
        if (!range) {
            if (size != 0) {
                listing_.log.lose({line, upTo(text_.substr(position_, kibibyte), ">\r\n")});
            }
            return std::nullopt;
        }
        VmmapRow row{.range = *range,
                     .type = std::string(typeOf(region)),
                     .details = region.attribute("Details").value(),
                     .committed = numberIn(region, "Commit") != 0,
                     .protection = windowsProtection(region.attribute("Protection").as_uint()),
                     .line = line};
        const auto count = [&](const char* attribute, std::initializer_list<Counter> counters) {
            if (const auto value = numberIn(region, attribute)) {
                for (const Counter counter : counters) {
                    row.counters.add(counter, *value);
                }
            }
        };
        count("PrivateWS", {Counter::Resident, Counter::Private});
        count("ShareableWS", {Counter::Resident, Counter::Shared});
        count("PrivateBytes", {Counter::Charged});
        return row;
    }

    /// The line number at `offset`. Offsets must come in ascending order, so that each line is counted only once.
    std::size_t lineAt(std::ptrdiff_t offset) {
        const std::size_t next = std::clamp(static_cast<std::size_t>(offset), position_, text_.size());
        line_ += std::ranges::count(text_.substr(position_, next - position_), '\n');
        position_ = next;
        return line_;
    }

    Import& import_;
    std::string_view text_;
    WindowsListing listing_;
    std::size_t position_ = 0;
    std::size_t line_ = 1;
};

} // namespace

bool isVmmapXmlSign(const Line& line) {
    return line.has("<MemoryRegions") || (line.has("<root") && containsIgnoringCase(line.text, "VMMAP"));
}

void readVmmapXml(Import& import) {
    XmlReader(import).run();
}

} // namespace fragscope::formats
