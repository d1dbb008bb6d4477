#pragma once

#include "tests/heap/runtimes.h"
#include "tests/heap/shaped_heap.h"
#include "tests/support/cli.h"

#include <gmock/gmock.h>

namespace fragscope::test {

/// The row of "heap --json", or an empty object.
inline Json allocatorOf(const std::string& source, const std::string& name) {
    return rowWhere(json({"heap", source}).at("allocators"), "name", name);
}

/// The finding, or an empty object.
inline Json findingOf(const std::string& source, const std::string& id) {
    return rowWhere(json({"explain", source}).at("findings"), "id", id);
}

/// The allocator's figures are the same in a saved capture and in a core, and the parts sum to the resident size.
inline void expectTheSameEverywhere(Pid pid, const std::string& name) {
    const Scratch scratch;
    const std::string id = std::to_string(pid);
    const Json live = allocatorOf(id, name);
    ASSERT_EQ(cli({"capture", id, "--detail", "heap", "-o", scratch.path("saved")}).status, 0);
    runProgram({"gdb", "-batch", "-nx", "-readnever", "-p", id, "-ex", "gcore " + scratch.path("core")});
    for (const std::string& source : {scratch.path("saved"), scratch.path("core")}) {
        const Json other = allocatorOf(source, name);
        ASSERT_EQ(other.value("depth", ""), live.value("depth", "?")) << source << other;
        EXPECT_TRUE(isWithin(0.01, other.at("live_bytes"), live.at("live_bytes"))) << source;
        EXPECT_TRUE(isWithin(0.01, other.at("held_bytes"), live.at("held_bytes"))) << source;
    }
    const Json summary = json({"summary", scratch.path("saved")});
    Bytes total = 0;
    for (const Json& part : summary.at("parts")) {
        total += part.at("resident_bytes").is_null() ? 0 : part.at("resident_bytes").get<Bytes>();
    }
    EXPECT_EQ(total, summary.at("resident_bytes"));
}

inline std::string numbered(const testing::TestParamInfo<std::string>& info) {
    return std::to_string(info.index);
}

} // namespace fragscope::test
