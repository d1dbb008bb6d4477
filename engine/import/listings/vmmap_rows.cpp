#include "engine/import/listings/vmmap_rows.h"

#include "engine/base/text.h"

#include <fmt/format.h>

namespace fragscope::formats {
namespace {

Kind kindOf(std::string_view type) {
    if (type.starts_with("Image")) {
        return Kind::Image;
    }
    return type == "Mapped File" || contains(type, "Shareable") ? Kind::Mapped : Kind::Private;
}

void nameRow(WindowsRow& row, const VmmapRow& allocation, const VmmapRow& block) {
    const Line details{.text = block.details.empty() ? allocation.details : block.details};
    const auto id = leadingId(details.after("ID:"));
    if (contains(allocation.type, "Stack")) {
        row.block.role = Role::Stack;
        row.block.threadId = id.value_or(0);
        row.label = details.has("64-bit") ? "64-bit stack" : "stack";
        row.label += id ? fmt::format(" of thread {}", *id) : "";
    } else if (allocation.type.starts_with("Managed Heap")) {
        row.block.role = Role::Heap;
        row.label = details.text.empty() ? "managed heap" : fmt::format("managed heap: {}", trimmed(details.text));
    } else if (allocation.type.starts_with("Heap")) {
        row.block.role = Role::Heap;
        row.label = id ? fmt::format("heap {}", *id) : "heap";
    } else if (details.text.starts_with("Thread Environment Block")) {
        row.block.role = Role::System;
        row.block.threadId = id.value_or(0);
        row.label = id ? fmt::format("TEB of thread {}", *id) : "TEB";
    } else if (details.text.starts_with("Process Environment Block")) {
        row.block.role = Role::System;
        row.label = "PEB";
    }
}

WindowsRow& addBlock(Range range, const VmmapRow& allocation, const VmmapRow& block, WindowsListing& listing) {
    const Kind kind = kindOf(allocation.type);
    const Protection access = block.protection.value_or(Protection{});
    WindowsRow& row = listing.add({.range = range,
                                   .allocationBase = allocation.range.start,
                                   .protection = block.committed ? block.protection : Protection{},
                                   .state = block.committed ? State::Committed : State::Reserved,
                                   .kind = kind,

                                   .shared = kind == Kind::Mapped && !access.copyOnWrite},
                                  block.line);
    nameRow(row, allocation, block);
    return row;
}

WindowsFile fileOf(const VmmapRow& allocation, std::span<const VmmapRow> blocks) {
    WindowsFile file{.path = allocation.details, .headersAreFromMemory = true};
    if (kindOf(allocation.type) == Kind::Image) {
        file.headers = PeHeaders{.aslr = contains(allocation.type, "ASLR")};
        for (const VmmapRow& block : blocks) {
            if (allocation.range.contains(block.range.start)) {
                file.headers->sections.push_back({block.details == "Header" ? "headers" : block.details,
                                                  block.range.start - allocation.range.start});
            }
        }
        if (file.headers->sections.empty()) {
            file.headers->sections.push_back({});
        }
    }
    return file;
}

} // namespace

void addVmmapAllocation(const VmmapRow& allocation, std::span<const VmmapRow> blocks, WindowsListing& listing) {
    if (allocation.type == "Free" || allocation.type == "Unusable") {
        listing.addFree(allocation.range);
        return;
    }
    if (allocation.type.starts_with("Image") || allocation.type == "Mapped File") {
        listing.files.try_emplace(allocation.range.start, fileOf(allocation, blocks));
    }
    Address covered = allocation.range.start;
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        Range range = blocks[i].range.intersection({covered, allocation.range.end});
        if (range.empty()) {
            continue;
        }
        // A managed heap's blocks start anywhere, and the CSV rounds their sizes down to KiB.
        const Address next =
            std::min(i + 1 < blocks.size() ? blocks[i + 1].range.start : ~Address{0}, allocation.range.end);
        range.end = next - range.end < kibibyte ? next : range.end;
        if (covered < range.start) {
            addBlock({covered, range.start}, allocation, allocation, listing);
        }
        addBlock(range, allocation, blocks[i], listing).counters = blocks[i].counters;
        covered = range.end;
    }
    if (covered < allocation.range.end) {
        addBlock({covered, allocation.range.end}, allocation, allocation, listing).counters =
            covered == allocation.range.start ? allocation.counters : Counters();
    }
}

} // namespace fragscope::formats
