#include "backends/loadleveler/cluster_parser.h"
#include "backends/loadleveler/job_parser.h"
#include "support/scripted_scheduler.h"

namespace gridgate::test {

TEST(aStepsStateHasItsCauseAndEveryHoldIsAPersons) {
    const std::pair<const char*, Cause> steps[] = {
        {"h.1.0!CP", Cause::Completing}, {"h.1.0!Remove Pending", Cause::Completing},
        {"h.1.0!NQ", Cause::Quota},      {"h.1.1!NQ", Cause::Unstated},
        {"h.1.0!H", Cause::Unstated},    {"h.1.0!S", Cause::Unstated}};
    for (const auto& [line, cause] : steps)
        CHECK(loadleveler::parseSteps(line, {"%id", "%st"}, Zone("UTC")).records.at(0).job.info.cause == cause);
}

TEST(aRequeuePreemptsAStartedStepAndOnlyHoldsAnother) {
    ScriptedScheduler site("loadleveler");
    site.answers = {ScriptedScheduler::prints("h.1.0!R\nh.2.0!H\nh.3.0!E\nh.4.0!VP\n")};
    const auto results = site.backend->control(
        JobAction::Requeue, {{"h.example.1.0", "ann"}, {"h.2.0", "ann"}, {"h.3.0", "ann"}, {"h.4.0", "ann"}});
    CHECK(std::ranges::all_of(results, &Status::done));
    CHECK(site.sent().ends_with("; llhold h.2.0 h.4.0; llpreempt -m uh h.example.1.0 h.3.0"));

    const std::pair<CommandOutput, Verdict> untouched[] = {
        {ScriptedScheduler::prints("h.1.0!C\n"), Verdict::Refused},
        {ScriptedScheduler::prints("llq: There is currently no job status to report.\n"), Verdict::Refused},
        {ScriptedScheduler::fails("llq: Cannot connect to the central manager"), Verdict::TryAgain}};
    for (const auto& [answer, verdict] : untouched) {
        CHECK(site.control(JobAction::Requeue, "h.1.0", {answer}) == verdict);
        CHECK_EQUAL(site.sent(), "llq -r %id %st h.1.0");
    }
}

TEST(onlyAMachinesStartdIsDrained) {
    ScriptedScheduler site("loadleveler");
    CHECK(site.backend->closeHost({"n1"}, "gridgate: full").done() && site.backend->reopenHost({"n1"}).done());
    CHECK(!site.backend->closeHost({"-g"}, "").done());
    CHECK_EQUAL(site.sent(), "llctl -h n1 drain startd; llctl -h n1 resume startd");
}

TEST(aMachineHasLeftWhatIsFreeOfItsConsumableMemory) {
    std::vector<HostInfo> hosts = loadleveler::parseMachines("n1!AMD64!Linux2!Run!2!1!0.5!4096!1!1", {}).records;
    CHECK(!hosts.at(0).memoryLeft());
    loadleveler::addConsumables("n1 ConsumableMemory(60.000 mb,2900.000 mb)", hosts);
    CHECK_EQUAL(hosts[0].memoryLeft(), Bytes{60 * kMiB});
}

TEST(onlyASiteThatRepairsNeedsLlctl) {
    struct NotRoot : ScriptedScheduler {
        using ScriptedScheduler::ScriptedScheduler;
        Account account() override { return {.name = "ann"}; }
    } site("loadleveler");
    site.install("llsubmit llcancel llhold llq llpreempt llstatus llclass llmkres llqres");
    CHECK_CONTAINS(site.backend->checkSetup().reason, "llrmres");
    site.install("llrmres");
    CHECK(site.backend->checkSetup().done());
    site.settings.health.mode = HealthMode::repair;
    CHECK_CONTAINS(site.backend->checkSetup().reason, "llctl");
}

}  // namespace gridgate::test
