#include <array>

/// Large enough for pages of its own, and to be pointed at on the map.
extern "C" char* knownZeroedData() {
    static std::array<char, 2 << 20> data;
    return data.data();
}
