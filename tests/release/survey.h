#pragma once

#include <set>
#include <string>
#include <vector>

namespace fragscope::test {

using Lines = std::set<std::string>;

/// Runs every scenario, and returns a line "KIND SCENARIO: NAME" for each name that comes out. Scenarios may be added,
/// but their labels are in the files of past releases and so must stay. FRAGSCOPE_PIN_FROM=FOLDER takes bin/ and lib/
/// from another build.
Lines surveyNames();

/// False for a line about something that this build leaves out.
bool isBuilt(const std::string& line);

std::vector<std::string> split(const std::string& text, char separator);

} // namespace fragscope::test
