#include "backends/pbs/job_parser.h"
#include "support/scripted_scheduler.h"

namespace gridgate::test {

static CommandOutput qstatShows(std::string_view state, std::string_view holds,
                                std::string_view more = "Rerunable = True") {
    return ScriptedScheduler::prints(
        fmt::format("Job Id: 7.s\n    job_state = {}\n    Hold_Types = {}\n    {}\n", state, holds, more));
}

static Cause pbsCause(std::string_view state, std::string_view holds, const std::string& comment) {
    const std::string text = qstatShows(state, holds, "comment = " + comment).out;
    return pbs::jobFrom(pbs::parseJobListing(text).records.at(0), {}).info.cause;
}

TEST(aPbsCommentHasItsCause) {
    const std::pair<const char*, Cause> comments[] = {
        {"Not Running: Insufficient amount of resource: ncpus (R: 4 A: 0 T: 8)", Cause::Resources},
        {"Can Never Run: Insufficient amount of resource: ncpus (R: 9 A: 0 T: 8)", Cause::TooLarge},
        {"Can Never Run: Insufficient amount of resource: mem (R: 9gb A: 0kb T: 8gb)", Cause::Unsatisfiable},
        {"Not Running: Queue not started.", Cause::QueueClosed},
        {"Not Running: User has reached queue workq running job limit.", Cause::Quota},
        {"Not Running: would exceed user ann's limit on resource ncpus in complex", Cause::OwnersShare},
        {"Not Running: Job would conflict with reservation or top job", Cause::Priority},
        {"Not Running: Node is in an ineligible state: offline", Cause::Unstated}};
    for (const auto& [comment, cause] : comments) CPPUNIT_ASSERT_MESSAGE(comment, pbsCause("Q", "n", comment) == cause);
    CHECK(pbsCause("Q", "n", "Not Running: Queue not started.\n    queue = R12") == Cause::Unstated);
    CHECK(pbsCause("E", "n", "Job run at noon") == Cause::Completing);
}

TEST(aPbsHoldIsAPersonsUnlessTheServerSaysThatItMadeIt) {
    CHECK(pbsCause("H", "s", "job held, too many failed attempts to run") == Cause::HeldBeforeStart);
    CHECK(pbsCause("H", "us", "job held, too many failed attempts to run") == Cause::Unstated);
    CHECK(pbsCause("H", "s", "Job held by root on Tue Mar  4 09:00:00 2031") == Cause::Unstated);
    CHECK(pbsCause("H", "s", "Not Running: Queue not started.") == Cause::Unstated);
}

TEST(aPbsRequeueHoldsFirstAndMayBeRepeated) {
    ScriptedScheduler site("pbs");
    CHECK(site.control(JobAction::Requeue, "7.s") == Verdict::Done);
    CHECK_EQUAL(site.sent(), "qhold -h u 7.s; qrerun 7.s");
    const CommandOutput badState = ScriptedScheduler::fails("qrerun: Request invalid for state of job 7.s");
    CHECK(site.control(JobAction::Requeue, "7.s", {{0}, badState, qstatShows("H", "u")}) == Verdict::Done);
    CHECK(site.sent().ends_with("qstat -f -w 7"));
    CHECK(site.control(JobAction::Requeue, "7.s", {badState, qstatShows("E", "u", "substate = 61")}) == Verdict::Done);
    CHECK(site.control(JobAction::Requeue, "7.s", {badState, qstatShows("E", "n", "substate = 51")}) ==
          Verdict::Refused);
}

TEST(aPbsRequeueIsForcedOnlyForAHeldRerunnableJobThatIsSuspendedOrCutOff) {
    ScriptedScheduler site("pbs");
    const CommandOutput refusal = ScriptedScheduler::fails("qrerun: Unauthorized Request 7.s");
    const CommandOutput cutOff = ScriptedScheduler::fails("qhold: Server could not connect to MOM 7.s");
    CHECK(site.control(JobAction::Requeue, "7.s", {{0}, refusal, qstatShows("S", "u")}) == Verdict::Done);
    CHECK(site.sent().ends_with("qrerun -W force 7.s"));
    CHECK(site.control(JobAction::Requeue, "7.s", {cutOff, qstatShows("R", "u")}) == Verdict::Done);
    CHECK_EQUAL(site.sent(), "qhold -h u 7.s; qstat -f -w 7; qrerun -W force 7.s");
    CHECK(site.control(JobAction::Requeue, "7.s", {cutOff, qstatShows("R", "n")}) == Verdict::Refused);
    CHECK(!contains(site.sent(), "qrerun"));
    for (const CommandOutput& job : {qstatShows("R", "u"), qstatShows("S", "u", "Rerunable = False")}) {
        CHECK(site.control(JobAction::Requeue, "7.s", {{0}, refusal, job}) == Verdict::Refused);
        CHECK_EQUAL(site.sent(), "qhold -h u 7.s; qrerun 7.s; qstat -f -w 7; qrls -h u 7.s");
    }
}

TEST(clearingUndoesOnlyAHoldThatIsStillPbss) {
    ScriptedScheduler site("pbs");
    const CommandOutput failedOften = qstatShows("H", "s", "comment = job held, too many failed attempts to run");
    CHECK(site.control(JobAction::Clear, "7.s", {failedOften}) == Verdict::Done);
    CHECK_EQUAL(site.sent(), "qstat -f -w 7; qrls -h s 7.s");
    const std::pair<CommandOutput, Verdict> untouched[] = {
        {qstatShows("H", "s", "depend = afterok:1.s"), Verdict::Refused},
        {qstatShows("H", "s", "comment = job held due to possible security breach of job tmpdir, failed to start"),
         Verdict::Refused},
        {qstatShows("Q", "n"), Verdict::Done},
        {ScriptedScheduler::fails("qstat: Unknown Job Id 7.s"), Verdict::Refused},
        {ScriptedScheduler::fails("qstat: cannot connect to server s"), Verdict::TryAgain}};
    for (const auto& [answer, verdict] : untouched)
        CHECK(site.control(JobAction::Clear, "7.s", {answer}) == verdict && !contains(site.sent(), "qrls"));
}

TEST(aPbsHostIsClosedOnlyIfReopeningUndoesNothingElse) {
    ScriptedScheduler site("pbs");
    CHECK(site.backend->closeHost({"n1", {}, "free"}, "gridgate: full").done() &&
          site.backend->reopenHost({"n1"}).done());
    CHECK_CONTAINS(site.backend->closeHost({"big", {}, "offline,free"}, "gridgate: full").reason, "offline already");
    CHECK(!site.backend->reopenHost({"-a"}).done());
    CHECK_EQUAL(site.sent(), "pbsnodes -o -C gridgate: full n1; pbsnodes -r -C  n1");
}

TEST(onlyASiteThatRepairsNeedsQrerun) {
    ScriptedScheduler site("pbs");
    site.answers.assign(3, ScriptedScheduler::prints("pbs_version = 23.06.06\n"));
    site.install("qsub qdel qhold qrls qstat qsig pbsnodes pbs_rsub pbs_rstat");
    CHECK_CONTAINS(site.backend->checkSetup().reason, "pbs_rdel");
    site.install("pbs_rdel");
    CHECK(site.backend->checkSetup().done());
    site.settings.health.mode = HealthMode::repair;
    CHECK_CONTAINS(site.backend->checkSetup().reason, "qrerun");
}

}  // namespace gridgate::test
