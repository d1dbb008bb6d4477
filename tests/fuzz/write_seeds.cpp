// Writes small dumps into a folder, for the fuzzers to start from.

#include "tests/import/made_dumps.h"

#include <filesystem>
#include <fstream>

int main(int argc, char** argv) {
    using namespace fragscope::test;
    if (argc != 2) {
        return 2;
    }
    int number = 0;
    for (const std::string& dump :
         {windowsDump().bytes(), windowsDumpWithRegions().bytes(), crashpadDump().bytes(), breakpadDump().bytes(),
          someCore(32, std::endian::big).bytes(), someCore(64, std::endian::little).bytes()}) {
        std::ofstream(std::filesystem::path(argv[1]) / std::to_string(++number), std::ios::binary) << dump;
    }
    return 0;
}
