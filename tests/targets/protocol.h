#pragma once

// Each line of input tells a target what to do to its own address space. The target answers with a line of numbers,
// which tests use as ground truth. It exits at the end of its input.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <vector>

namespace target {

constexpr std::size_t page = 4096;
using Numbers = std::vector<std::uintptr_t>;

inline void* pointer(std::uintptr_t address) {
    return reinterpret_cast<void*>(address); // NOLINT(performance-no-int-to-ptr): addresses arrive as numbers
}

inline std::uintptr_t number(const void* address) {
    return reinterpret_cast<std::uintptr_t>(address);
}

inline void touch(std::uintptr_t start, std::size_t size, std::size_t stride = page) {
    for (std::size_t offset = 0; offset < size; offset += stride) {
        *static_cast<volatile char*>(pointer(start + offset)) = 1;
    }
}

class Words {
public:
    explicit Words(const std::string& line) : stream_(line) {}

    std::uintptr_t number() { return static_cast<std::uintptr_t>(std::stoull(text())); }
    /// The word may be in quotes. The only escape is a vertical bar, which stands for a newline.
    std::string text() {
        std::string word;
        stream_ >> std::quoted(word, '"', '\0');
        std::ranges::replace(word, '|', '\n');
        return word;
    }

private:
    std::istringstream stream_;
};

[[noreturn]] inline void serve(Numbers (*obey)(Words)) {
    std::cout << "ok\n" << std::flush;
    for (std::string line; std::getline(std::cin, line);) {
        const Numbers answer = obey(Words(line));
        std::cout << "ok";
        for (const std::uintptr_t value : answer) {
            std::cout << ' ' << value;
        }
        std::cout << '\n' << std::flush;
    }
    std::_Exit(0);
}

} // namespace target
