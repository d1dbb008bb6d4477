#include "engine/report/page/map_data.h"

#include "engine/base/text.h"
#include "engine/base/units.h"
#include "engine/report/page/map_tiles.h"
#include "engine/report/writers/gzip.h"

#include <nlohmann/json.hpp>

namespace fragscope {
namespace {

constexpr std::size_t finestTileCount = 150'000;
constexpr std::size_t coarsestTileCount = 100;
constexpr std::size_t longestTileText = 200;

std::string inBase64(std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    std::uint32_t bits = 0;
    int count = 0;
    for (const char byte : bytes) {
        bits = bits << 8 | static_cast<std::uint8_t>(byte);
        for (count += 8; count >= 6; count -= 6) {
            text += digits[bits >> (count - 6) & 63];
        }
    }
    return count == 0 ? text : text + digits[bits << (6 - count) & 63];
}

/// Stores tiles by column and each text once, which compresses far better than an object for each tile.
class TilePacker {
public:
    nlohmann::json columnsOf(std::span<const MapTile> tiles, std::vector<std::string_view>& colours) {
        const auto column = [&](const auto& valueOf) {
            nlohmann::json values = nlohmann::json::array();
            std::ranges::transform(tiles, std::back_inserter(values), valueOf);
            return values;
        };
        const auto texts = [&](auto field) { return column([&](const MapTile& tile) { return idOf(tile.*field); }); };
        for (const MapTile& tile : tiles) {
            for (const std::string_view colour : {tile.colour, tile.rest}) {
                colours.insert(colours.end(), std::ranges::count(colours, colour) == 0 ? 1 : 0, colour);
            }
        }
        return {{"starts", column([](const MapTile& tile) { return formatAddress(tile.start); })},
                {"widths", column(&MapTile::width)},
                {"percents", column(&MapTile::percent)},
                {"pale", column(&MapTile::isPale)},
                {"colours", texts(&MapTile::colour)},
                {"rests", texts(&MapTile::rest)},
                {"names", texts(&MapTile::name)},
                {"figures", texts(&MapTile::figures)}};
    }

    const std::vector<std::string>& texts() const { return texts_; }

private:
    std::size_t idOf(std::string_view text) {
        const auto [entry, isNew] = ids_.try_emplace(std::string(text), texts_.size());
        if (isNew) {
            texts_.push_back(printable(text.substr(0, longestTileText)));
        }
        return entry->second;
    }

    std::unordered_map<std::string, std::size_t> ids_;
    std::vector<std::string> texts_;
};

} // namespace

MapData mapDataOf(std::span<const PageSide> sides, const std::array<RangeSet, 2>& changed, Bytes room) {
    std::vector<CapturePtr> captures;
    std::ranges::transform(sides, std::back_inserter(captures),
                           [](const PageSide& side) { return side.titled.capture; });
    const TileScale scale(captures);
    for (std::size_t most = finestTileCount;;) {
        MapData data;
        TilePacker packer;
        nlohmann::json maps;
        for (std::size_t i = 0; i < sides.size(); ++i) {
            const HeapPtr heap = heapOf(*captures[i], sides[i].traced.get());
            maps["memory"].push_back(packer.columnsOf(memoryTiles(*captures[i], heap.get(), most), data.colours[0]));
            maps["addresses"].push_back(
                packer.columnsOf(addressTiles(*captures[i], scale, changed[i], most), data.colours[1]));
        }
        data.packed = inBase64(gzipped(nlohmann::json{{"maps", std::move(maps)}, {"texts", packer.texts()}}.dump()));
        if (data.packed.size() <= room || most <= coarsestTileCount) {
            return data;
        }
        most = std::max(coarsestTileCount, std::min<std::size_t>(most / 2, scaledDown(most, room, data.packed.size())));
    }
}

} // namespace fragscope
