#include "engine/doctor/doctor.h"

#include "engine/base/text.h"
#include "engine/os/program.h"
#include "engine/report/table/table_builder.h"
#include "engine/scan/scan.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

using Item = const Diagnosis::Item&;

Result<std::pair<CapturePtr, ChildsAnswers>> scanKnownChild() {
    return Subprocess::start(commandFor(ChildRole::Scanned), {.streams = Subprocess::Streams::Piped})
        .and_then([](const std::unique_ptr<Subprocess>& child) {
            return awaitAnswers(*child).and_then([&](const ChildsAnswers& answers) {
                return scanProcess({.pid = child->pid(), .detail = Detail::Heap}, interruption())
                    .map([&](const CapturePtr& capture) { return std::pair(capture, answers); });
            });
        });
}

std::vector<std::string> idsWith(const Diagnosis& diagnosis, CheckResult result) {
    std::vector<std::string> ids;
    for (Item item : diagnosis.checks) {
        if (item.checked.result == result) {
            ids.push_back(item.id);
        }
    }
    return ids;
}

std::string verdictOn(const Diagnosis& diagnosis) {
    if (const auto wrong = idsWith(diagnosis, CheckResult::Differs); !wrong.empty()) {
        return fmt::format("Do not trust these answers on this system: {}. Please put this result in a bug report.",
                           listInWords(wrong));
    }
    const auto unchecked = idsWith(diagnosis, CheckResult::NotChecked);
    if (unchecked.empty()) {
        return "Every answer agrees with the system's own.";
    }
    return fmt::format("These could not be checked: {}.{}", listInWords(unchecked),
                       unchecked.size() < diagnosis.checks.size() ? " The other answers agree with the system's own."
                                                                  : "");
}

Table checkTable(const Diagnosis& diagnosis) {
    TableBuilder<Diagnosis::Item> rows("checks", "Checks", diagnosis.checks);
    rows.column("id", "Check", Format::Text, &Diagnosis::Item::id);
    rows.column("result", "Result", Format::Text, [](Item item) { return nameOf(item.checked.result); });
    // Exact numbers, since rounded sizes could hide a difference.
    rows.column("fragscope_bytes", "fragscope, bytes", Format::Count, [](Item item) { return item.checked.ours; });
    rows.column("system_bytes", "System, bytes", Format::Count, [](Item item) { return item.checked.systems; });
    return rows.table;
}

Table noteTable(std::vector<Diagnosis::Item> checks) {
    std::erase_if(checks, [](Item item) { return item.checked.note.empty(); });
    TableBuilder<Diagnosis::Item> rows("notes", "Notes", std::move(checks));
    rows.column("id", "Check", Format::Text, &Diagnosis::Item::id);
    rows.column("note", "Why", Format::Text, [](Item item) { return item.checked.note; });
    rows.table.isProse = true;
    return rows.table;
}

Table permissionTable(const Diagnosis& diagnosis) {
    TableBuilder<MissingPermission> rows("missing_permissions", "Missing permissions", diagnosis.missing);
    rows.column("id", "Permission", Format::Text, &MissingPermission::id);
    rows.column("effect", "Effect", Format::Text, &MissingPermission::effect);
    rows.column("remedy", "Remedy", Format::Text, &MissingPermission::remedy);
    rows.table.isProse = true;
    return rows.table;
}

} // namespace

bool Diagnosis::isSound() const {
    return checks.front().checked.result == CheckResult::Agrees && idsWith(*this, CheckResult::Differs).empty();
}

Diagnosis diagnose() {
    Diagnosis diagnosis{.system = describeThisSystem(), .missing = missingPermissions()};
    const auto scanned = scanKnownChild();
    for (const auto& [id, check] : {std::pair("layout", &checkLayout), std::pair("largest-block", &checkLargestBlock),
                                    std::pair("working-set", &checkWorkingSet), std::pair("heap", &checkHeap)}) {
        diagnosis.checks.push_back(
            {id, scanned ? check(*scanned->first, scanned->second) : Checked{.note = scanned.error().text()}});
    }
    diagnosis.checks.push_back({"trace", checkTrace(commandFor(ChildRole::Traced))});
    return diagnosis;
}

Report diagnosisReport(const Diagnosis& diagnosis) {
    return {.heading = verdictOn(diagnosis),
            .fields = {{"ok", "", Format::Text, diagnosis.isSound()},
                       {"verdict", "", Format::Text, verdictOn(diagnosis)},
                       {"version", "fragscope", Format::Text, FRAGSCOPE_VERSION},
                       {"system", "System", Format::Text, diagnosis.system}},
            .tables = {checkTable(diagnosis), noteTable(diagnosis.checks), permissionTable(diagnosis)}};
}

} // namespace fragscope
