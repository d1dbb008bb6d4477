#pragma once

#include "engine/doctor/checks.h"
#include "engine/doctor/system_facts.h"
#include "engine/report/table/table.h"

namespace fragscope {

/// Whether fragscope's answers can be trusted on this system.
struct Diagnosis {
    struct Item {
        std::string id;
        Checked checked;
    };

    std::string system;
    std::vector<Item> checks;
    std::vector<MissingPermission> missing;

    /// No answer differs, and the first, on which all others rest, was checked.
    bool isSound() const;
};

/// Starts a child of known shape, and checks each answer about it against the system's own.
Diagnosis diagnose();

Report diagnosisReport(const Diagnosis& diagnosis);

} // namespace fragscope
