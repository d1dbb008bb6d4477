// Writes small dumps, datagrams and a log into a folder, for the fuzzers to start from.

#include "engine/remote/datagram.h"
#include "tests/import/made_dumps.h"

#include <filesystem>
#include <fstream>

int main(int argc, char** argv) {
    using namespace fragscope::test;
    if (argc != 2) {
        return 2;
    }
    fragscope::Sample sample{1000, "host", {{900, 800}}};
    for (fragscope::Pid pid = 1; pid < 60; ++pid) {
        sample.processes.push_back({{pid, 5, "viewer of pictures"}, {{4096, 1024}}});
    }
    std::string datagrams;
    for (const std::string& datagram : fragscope::DatagramWriter(7).write(sample, false)) {
        datagrams += datagram;
    }
    const std::string usageLog =
        "20240229 06:17 viewer.exe 4096 my editor.exe 8192 total 900 free 800 load 11 vtotal 70tvfree 60\n";
    int number = 0;
    for (const std::string& dump :
         {datagrams, usageLog, windowsDump().bytes(), windowsDumpWithRegions().bytes(), crashpadDump().bytes(),
          breakpadDump().bytes(), someCore(32, std::endian::big).bytes(), someCore(64, std::endian::little).bytes()}) {
        std::ofstream(std::filesystem::path(argv[1]) / std::to_string(++number), std::ios::binary) << dump;
    }
    return 0;
}
