#pragma once

#include "engine/model/process.h"
#include "engine/model/text.h"

namespace fragscope {

/// On Windows, in any letter case and with or without ".exe".
inline bool isNamed(const Process& process, std::string_view name) {
    if (process.os != Os::Windows) {
        return process.name == name;
    }
    return equalsIgnoringCase(process.name, name) || equalsIgnoringCase(process.name, std::string(name) + ".exe");
}

} // namespace fragscope
