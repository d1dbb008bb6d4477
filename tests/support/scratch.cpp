#include "tests/support/scratch.h"

#include "engine/os/files.h"

#include <fstream>
#include <random>
#include <sstream>

namespace fragscope::test {
namespace fs = std::filesystem;

Scratch::Scratch()
    : folder_(fs::canonical(fs::temp_directory_path()) / ("fragscope-test-" + std::to_string(std::random_device()()))) {
    fs::create_directory(folder_);
}

Scratch::~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

std::string Scratch::path(std::string_view name) const {
    return toUtf8(folder_ / pathFromUtf8(name));
}

std::string Scratch::write(std::string_view name, std::string_view content) const {
    std::ofstream(pathFromUtf8(path(name)), std::ios::binary) << content;
    return path(name);
}

std::size_t Scratch::fileCount() const {
    return static_cast<std::size_t>(std::distance(fs::directory_iterator(folder_), fs::directory_iterator()));
}

std::string readFile(const std::string& path) {
    std::ostringstream content;
    content << std::ifstream(pathFromUtf8(path), std::ios::binary).rdbuf();
    return content.str();
}

} // namespace fragscope::test
