#include "support/health_rig.h"

namespace gridgate::test {

using namespace std::chrono_literals;

static std::string needingCpus(int count) {
    return fmt::format("<Resources><TotalCPUCount><Exact>{}</Exact></TotalCPUCount></Resources>", count);
}

TEST(aTroubleIsNamedAtOnceAndRaisedOnlyWhenItHasLastedWithoutABreak) {
    HealthRig rig;
    const std::string id = rig.add(Phase::Queued, needingCpus(8));
    rig.pass(24h);
    rig.backend.hostList[1].state = HostState::down;
    rig.pass();
    CHECK(rig.why(id).diagnosis == "HostsOffline" && !rig.why(id).stuck);
    rig.pass(9min);
    rig.backend.hostList[1].state = HostState::up;
    rig.pass();
    rig.backend.hostList[1].state = HostState::down;
    for (const auto time : {0min, 9min}) rig.pass(time);
    CHECK(!rig.why(id).stuck && rig.alarms().empty());
    rig.pass(1min);
    CHECK(rig.why(id).stuck && rig.job(id).diagnosis == Diagnosis::HostsOffline);
    CHECK_EQUAL(rig.alarms(), {1});

    rig.restart();
    rig.pass();
    CHECK(rig.why(id).stuck);
    rig.backend.hostList[1].state = HostState::up;
    rig.pass();
    CHECK(!rig.job(id).diagnosis && rig.alarms().empty());
}

TEST(weeksOfWaitingHoldingAndWorkingRaiseNoAlarm) {
    HealthRig rig(HealthMode::repair);
    for (HostInfo& host : rig.backend.hostList) host.usedCpuCount = 4;
    for (const Cause cause : {Cause::Unstated, Cause::Priority, Cause::Resources, Cause::Quota, Cause::Dependency})
        rig.move(rig.add(Phase::Queued, needingCpus(8)), Phase::Queued, cause);
    rig.add(Phase::Held);
    const std::string busy = rig.add(Phase::Running);
    for (int hour = 1; hour <= 24 * 14; ++hour) {
        rig.listed(busy).info.cpuTime = hour * 2min;
        rig.pass(1h);
    }
    const HealthSummary summary = rig.service->reporter.summary(Caller::theService());
    CHECK(summary.unfinished == 7 && summary.stuck == 0 && rig.alarms().empty() && rig.backend.controls.empty());

    rig.pass(1h);
    CHECK_EQUAL(rig.why(busy).diagnosis, "NoCpuUse");
}

TEST(aSchedulerThatExpectsToStartAJobIsBelieved) {
    HealthRig rig;
    const std::string id = rig.add(Phase::Queued, needingCpus(9));
    CHECK_EQUAL(rig.why(id).evidence.at(0), "asks for 9 CPUs; the hosts have 8 in all");
    rig.listed(id).info.estStartTime = at("2031-03-05T00:00:00Z");
    rig.pass();
    CHECK_CONTAINS(rig.why(id).advice, "at about 2031-03-05T00:00:00Z");
}

TEST(timeSpentSuspendedDoesNotPutAJobPastItsLimit) {
    HealthRig rig;
    const std::string id = rig.add(Phase::Running, "<x:WallTime>PT1H</x:WallTime>");
    rig.move(id, Phase::Suspended);
    rig.pass(11h);
    rig.move(id, Phase::Running);
    rig.pass(64min);
    CHECK_EQUAL(rig.why(id).diagnosis, "Healthy");
    rig.pass(1min);
    CHECK(rig.why(id).diagnosis == "PastLimit" && rig.why(id).stuck);
}

TEST(everyStateOfAJobHasAnExplanation) {
    HealthRig rig;
    const std::string id = rig.accept();
    CHECK_EQUAL(rig.why(id).diagnosis, "WaitingForSubmission");
    rig.dispatch();
    for (const Phase phase : {Phase::Queued, Phase::Held, Phase::Running, Phase::Suspended, Phase::Unknown}) {
        for (int cause = 0; cause <= static_cast<int>(Cause::Completing); ++cause) {
            rig.move(id, phase, static_cast<Cause>(cause));
            CHECK(!rig.why(id).evidence.at(0).empty() && !rig.why(id).advice.empty());
        }
    }
    rig.service->control.cancel({id}, "no longer wanted");
    rig.pass(10min);
    CHECK_EQUAL(rig.why(id).diagnosis, "StuckCompleting");
}

TEST(aJobThatEndsAndIsRemovedBetweenTwoExaminationsIsForgotten) {
    HealthRig rig;
    const std::string id = rig.accept();
    rig.pass();
    rig.service->control.cancel({id}, "");
    rig.service->jobs.remove({id});
    rig.pass();
    CHECK_EQUAL(rig.service->reporter.summary(Caller::theService()).unfinished, 0);
}

TEST(theManualHasEveryDiagnosis) {
    const std::string manual = readFile(GRIDGATE_SOURCE_DIR "/docs/health.md");
    for (const std::string& name : namesOf(Diagnosis{})) CHECK_CONTAINS(manual, "`" + name + "`");
}

}  // namespace gridgate::test
