// A library that does nothing but take up a place in the address space.

#include <array>

extern "C" char* fragscopeDemoPluginData() {
    static std::array<char, 1 << 20> data;
    return data.data();
}
