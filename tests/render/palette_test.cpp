#include "render/palette.h"
#include "tests/support/captures.h"

#include <gtest/gtest.h>

#include <cmath>

namespace fragscope::test {
namespace {

using Vector = std::array<double, 3>;
using Matrix = std::array<Vector, 3>;

// Normal vision, then protanopia, deuteranopia and tritanopia as Machado, Oliveira and Fernandes (2009) model them.
constexpr std::array<Matrix, 4> visions{{
    {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
    {{{0.152286, 1.052583, -0.204868}, {0.114503, 0.786281, 0.099216}, {-0.003882, -0.048116, 1.051998}}},
    {{{0.367322, 0.860646, -0.227968}, {0.280085, 0.672501, 0.047413}, {-0.011820, 0.042940, 0.968881}}},
    {{{1.255528, -0.076749, -0.178779}, {-0.078411, 0.930809, 0.147602}, {0.004733, 0.691367, 0.303900}}},
}};

Vector times(const Matrix& matrix, const Vector& v) {
    Vector result{};
    std::ranges::transform(matrix, result.begin(), [&v](const Vector& row) {
        return std::max(0.0, row[0] * v[0] + row[1] * v[1] + row[2] * v[2]);
    });
    return result;
}

Vector labAsSeen(Rgb colour, const Matrix& vision) {
    const auto linear = [colour](int shift) {
        const double value = ((colour >> shift) & 0xff) / 255.0;
        return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
    };
    constexpr Matrix toXyzOverWhite{{{0.4339, 0.3762, 0.1899}, {0.2126, 0.7152, 0.0722}, {0.0177, 0.1095, 0.8728}}};
    Vector f = times(toXyzOverWhite, times(vision, {linear(16), linear(8), linear(0)}));
    std::ranges::transform(f, f.begin(), [](double t) { return t > 0.008856 ? std::cbrt(t) : 7.787 * t + 16.0 / 116; });
    return {116 * f[1] - 16, 500 * (f[0] - f[1]), 200 * (f[1] - f[2])};
}

TEST(Palette, TheLegendsColoursStayApartForColourBlindUsers) {
    constexpr double plainlyDifferent = 12;
    for (const Colours& colours : {Colours::light(), Colours::dark()}) {
        const std::vector<LegendEntry> legend = Palette{colours}.legend(Os::Linux);
        for (std::size_t pair = 0; pair < legend.size() * legend.size(); ++pair) {
            const LegendEntry& one = legend[pair / legend.size()];
            const LegendEntry& other = legend[pair % legend.size()];
            for (std::size_t vision = 0; vision < visions.size() && &one < &other; ++vision) {
                const Vector a = labAsSeen(one.colour, visions[vision]);
                const Vector b = labAsSeen(other.colour, visions[vision]);
                EXPECT_GT(std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]), plainlyDifferent)
                    << one.name << " and " << other.name << ", vision " << vision << ", on " << std::hex
                    << colours.background;
            }
        }
    }
}

TEST(Palette, TheLegendHasTheColourOfEveryRegion) {
    const CapturePtr capture = fromMaps(R"(
10000-12000 r-xp 0 08:01 1 /lib/a.so
20000-21000 rwxp 0 00:00 0
30000-31000 ---p 0 00:00 0
40000-41000 r--s 0 08:01 2 /data
50000-51000 rw-p 0 00:00 0 [heap])");
    for (const Colouring colouring : allOf<Colouring>()) {
        const Palette palette{Colours::light(), colouring, leadingOwners(std::array{capture})};
        const std::vector<LegendEntry> legend = palette.legend(Os::Linux);
        const auto nameAt = [&](Address address) {
            const auto entry = std::ranges::find(legend, palette.colourOf(*capture, regionAt(*capture, address)),
                                                 &LegendEntry::colour);
            return entry == legend.end() ? "none" : entry->name;
        };
        constexpr std::array expected{
            "Image, Private, Reserved, Mapped file, Heap", "Execute, Write and execute, Reserved, Read, Read, write",
            "a.so, [private], Reserved, data, [heap]", "System module, No module, Reserved, No module, No module",
            "Not in memory, Not in memory, Reserved, Not in memory, Not in memory"};
        EXPECT_EQ(nameAt(0x10000) + ", " + nameAt(0x20000) + ", " + nameAt(0x30000) + ", " + nameAt(0x40000) + ", " +
                      nameAt(0x50000),
                  expected[indexOf(colouring)]);
    }
}

} // namespace
} // namespace fragscope::test
