#include "backends/lsf/host_parser.h"
#include "backends/lsf/states.h"
#include "support/scripted_scheduler.h"

namespace gridgate::test {

static CommandOutput bjobsShows(std::string_view state, std::string_view field = "PEND_REASON",
                                std::string_view value = "") {
    return ScriptedScheduler::prints(fmt::format(
        "\"RECORDS\":[\n{{\n\"JOBID\":\"7\",\n\"STAT\":\"{}\",\n\"{}\":\"{}\"\n}}\n]\n", state, field, value));
}

static HostInfo lsfHostWith(std::string_view status, std::string_view lines) {
    std::vector<HostInfo> hosts(1);
    hosts[0].hostName = "n1";
    lsf::applyHostState(status, hosts[0]);
    lsf::addSchedulingLoads(lsf::parseSchedulingLoads(fmt::format("HOST  n1\n{}\n", lines)).records, hosts);
    return hosts[0];
}

TEST(anLsfPendingReasonHasItsCause) {
    const std::pair<const char*, Cause> reasons[] = {
        {"New job is waiting for scheduling", Cause::Unstated},
        {"Job dependency condition not satisfied", Cause::Dependency},
        {"Dependency condition invalid or never satisfied", Cause::DependencyFailed},
        {"The queue is inactivated by the administrator", Cause::QueueClosed},
        {"The queue is inactivated by its time windows", Cause::Unstated},
        {"The user has reached his/her job slot limit", Cause::Quota},
        {"Resource (slot) limit defined on queue has been reached", Cause::Quota},
        {"Not specified in job submission: 3 hosts; Job slot limit reached: 1 host", Cause::Resources},
        {"Job requirements for reserving resource (mem) not satisfied: 2 hosts", Cause::Resources},
        {"The job's pre-exec command exited with non-zero status", Cause::Unstated}};
    for (const auto& [reason, cause] : reasons) CPPUNIT_ASSERT_MESSAGE(reason, lsf::causeOf("PEND", reason) == cause);
    CHECK(lsf::causeOf("UNKWN", "") == Cause::HostLost && lsf::causeOf("ZOMBI", "") == Cause::HostLost);
    CHECK(lsf::causeOf("RUN", "Job slot limit reached") == Cause::Unstated);
}

TEST(anLsfHoldIsAPersonsUnlessItNamesARetryLimit) {
    CHECK(lsf::causeOf("PSUSP", "Job pre-exec retry limit reached") == Cause::HeldBeforeStart);
    CHECK(lsf::causeOf("PSUSP", "The job has reached its requeue limit") == Cause::HeldAfterStart);
    for (const char* reason : {"", "The job was suspended by the user while pending; requeue limit",
                               "The job was suspended by LSF admin or root while pending", "Job slot limit reached"})
        CHECK(lsf::causeOf("PSUSP", reason) == Cause::Unstated);
}

TEST(anLsfRequeueEndsInAHoldWhereverTheJobIs) {
    ScriptedScheduler site("lsf");
    CHECK(site.control(JobAction::Requeue, "7") == Verdict::Done);
    CHECK_EQUAL(site.sent(), "ann: brequeue -H 7");
    const CommandOutput refusal = ScriptedScheduler::fails("Job <7>: Job has not started yet");
    CHECK(site.control(JobAction::Requeue, "7", {refusal, bjobsShows("PSUSP")}) == Verdict::Done);
    CHECK(!contains(site.sent(), "bstop"));
    CHECK(site.control(JobAction::Requeue, "7", {refusal, bjobsShows("PEND")}) == Verdict::Done);
    CHECK(site.sent().ends_with("; ann: bstop 7"));
    CHECK(site.control(JobAction::Requeue, "7", {refusal, bjobsShows("EXIT", "EXIT_REASON", "TERM_REQUEUE_OWNER")}) ==
          Verdict::TryAgain);
    for (const char* state : {"RUN", "DONE"})
        CHECK(site.control(JobAction::Requeue, "7", {refusal, bjobsShows(state)}) == Verdict::Refused);
    CHECK(site.control(JobAction::Requeue, "0") == Verdict::Refused && site.sent().empty());
}

TEST(clearingUndoesOnlyAHoldThatIsStillLsfs) {
    ScriptedScheduler site("lsf");
    CHECK(site.control(JobAction::Clear, "7", {bjobsShows("PSUSP", "PEND_REASON", "pre-exec retry limit")}) ==
          Verdict::Done);
    CHECK(site.sent().ends_with("; ann: bresume 7"));
    const std::pair<CommandOutput, Verdict> untouched[] = {
        {bjobsShows("PSUSP"), Verdict::Refused},
        {bjobsShows("USUSP"), Verdict::Done},
        {ScriptedScheduler::fails("Job <7> is not found"), Verdict::Refused},
        {ScriptedScheduler::fails("LSF is down"), Verdict::TryAgain}};
    for (const auto& [answer, verdict] : untouched)
        CHECK(site.control(JobAction::Clear, "7", {answer}) == verdict && !contains(site.sent(), "bresume"));
}

TEST(anLsfHostIsClosedByNameAndItsNoteComesBack) {
    ScriptedScheduler site("lsf");
    CHECK(site.backend->closeHost({"n1"}, "gridgate: too\nfull").done() && site.backend->reopenHost({"n1"}).done());
    for (const char* name : {"", "all", "-f"}) CHECK(!site.backend->closeHost({name}, "x").done());
    CHECK_EQUAL(site.sent(), "badmin hclose -C gridgate: too full n1; badmin hopen n1");

    for (const char* line :
         {" ADMIN ACTION COMMENT: \"gridgate: too full\"", "ADMIN ACTION COMMENT:  gridgate: too full",
          " Mar 4 09:00  lsfadmin  gridgate: too full"}) {
        const HostInfo host = lsfHostWith("closed_Adm", line);
        CHECK(host.state == HostState::offline && host.reason == "gridgate: too full");
    }
    CHECK(lsfHostWith("closed_Adm", "ADMIN ACTION COMMENT: not gridgate: a fan").reason.starts_with("an admin"));
}

TEST(anLsfHostHasLeftWhatTheSchedulerWouldGiveOut) {
    CHECK_EQUAL(lsfHostWith("ok", "swp mem\nTotal 0M *86M\nReserved 0M 2.5G").memoryLeft(), Bytes{86 * kMiB});
    CHECK(!lsfHostWith("unavail", "swp mem\nTotal - -").memoryLeft());
}

TEST(onlyASiteThatRepairsNeedsBrequeueAndBadmin) {
    for (const char* present : {"", "brequeue", "badmin"}) {
        ScriptedScheduler site("lsf");
        site.install(present);
        site.install("bsub bkill bstop bresume bjobs bhosts lshosts lsload bqueues brsvadd brsvs");
        CHECK_CONTAINS(site.backend->checkSetup().reason, "brsvdel");
        site.install("brsvdel");
        CHECK(site.backend->checkSetup().done());
        site.settings.health.mode = HealthMode::repair;
        CHECK(!site.backend->checkSetup().done());
    }
}

}  // namespace gridgate::test
