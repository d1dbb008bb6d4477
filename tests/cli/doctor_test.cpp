#include "engine/doctor/doctor.h"
#include "engine/scan/scan.h"
#include "tests/support/cli.h"
#include "tests/support/scratch.h"
#include "tests/support/target.h"

#include <gmock/gmock.h>

#ifndef _WIN32
#include <unistd.h>
#endif

namespace fragscope::test {
namespace {

using testing::HasSubstr;

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool isSanitized = true;
#else
constexpr bool isSanitized = false;
#endif

class Doctor : public testing::Test {
protected:
    void SetUp() override {
        if (isSanitized) {
            GTEST_SKIP() << "a sanitizer reshapes the child";
        }
    }
};

TEST_F(Doctor, FindsThatEveryAnswerAgreesAndNamesNoMachine) {
    const Json diagnosis = json({"doctor"});
    EXPECT_EQ(diagnosis.at("ok"), true);
    for (const std::string id : {"layout", "largest-block", "working-set", "heap", "trace"}) {
        const Json check = rowWhere(diagnosis.at("checks"), "id", id);
        const bool isBeyondWine = isWine() && (id == "heap" || id == "working-set");
        EXPECT_EQ(check.at("result"), isBeyondWine ? "not checked" : "agrees") << diagnosis;
    }
    EXPECT_THAT(diagnosis.dump(), testing::Not(HasSubstr('"' + sampleMachine().host + '"')));
}

TEST_F(Doctor, NoticesEachAnswerThatDiffers) {
    const auto child = Subprocess::start({productPath("fragscope-cli"), "doctor", "--as-child", "scanned"},
                                         {.streams = Subprocess::Streams::Piped})
                           .value();
    ChildsAnswers answers = awaitAnswers(*child).value();
    Progress progress;
    const CapturePtr capture = scanProcess({.pid = child->pid(), .detail = Detail::Heap}, progress).value();
    EXPECT_EQ(checkLayout(*capture, answers).result, CheckResult::Agrees);
    answers.shape = {answers.shape.start + mebibyte, answers.shape.end + mebibyte};
    EXPECT_EQ(checkLayout(*capture, answers).result, CheckResult::Differs);
    answers.largest.size += capture->limits().pageSize;
    EXPECT_EQ(checkLargestBlock(*capture, answers).result, CheckResult::Differs);
    const CheckResult differsIfChecked = isWine() ? CheckResult::NotChecked : CheckResult::Differs;
    answers.residentInShape = 0;
    EXPECT_EQ(checkWorkingSet(*capture, answers).result, differsIfChecked);
    answers.heapInUse += mebibyte;
    EXPECT_EQ(checkHeap(*capture, answers).result, differsIfChecked);

    const Diagnosis diagnosis{.checks = {{"layout", {CheckResult::Agrees}}, {"heap", {CheckResult::Differs}}}};
    EXPECT_FALSE(diagnosis.isSound());
    EXPECT_THAT(diagnosisReport(diagnosis).heading, HasSubstr("Do not trust these answers on this system: heap."));
}

#ifndef _WIN32
TEST_F(Doctor, SaysThatTheHookIsMissingAndWhatAPermissionTakes) {
    const Scratch scratch;
    std::filesystem::copy(productPath("fragscope-cli"), scratch.path("alone"));
    Words command{scratch.path("alone"), "doctor", "--json"};
    if (::geteuid() == 0) {
        command.insert(command.begin(), {"setpriv", "--bounding-set=-sys_ptrace"});
    }
    const Json diagnosis = Json::parse(runProgram(command).out);
    EXPECT_EQ(rowWhere(diagnosis.at("checks"), "id", "trace").at("result"), "not checked");
    EXPECT_THAT(rowWhere(diagnosis.at("notes"), "id", "trace").dump(), HasSubstr("not installed"));
    EXPECT_THAT(rowWhere(diagnosis.at("missing_permissions"), "id", "other-users").value("remedy", ""),
                testing::AnyOf(HasSubstr("sudo"), HasSubstr("SYS_PTRACE")));
}
#endif

} // namespace
} // namespace fragscope::test
