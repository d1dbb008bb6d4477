#pragma once

#include <filesystem>

namespace fragscope::test {

/// A folder of the test's own. The destructor removes it and its contents.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    std::string path(std::string_view name = {}) const;
    /// Returns its path.
    std::string write(std::string_view name, std::string_view content) const;
    std::size_t fileCount() const;

private:
    std::filesystem::path folder_;
};

std::string readFile(const std::string& path);

} // namespace fragscope::test
