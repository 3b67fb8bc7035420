#include "support/health_rig.h"

namespace gridgate::test {

using namespace std::chrono_literals;

TEST(repairsAreCappedAndCoolDownAcrossRestartsAndThenSomeoneIsTold) {
    HealthRig rig(HealthMode::repair);
    const std::string id = rig.add(Phase::Queued);
    rig.move(id, Phase::Held, Cause::HeldBeforeStart);
    for (size_t attempt = 1; attempt <= 3; ++attempt) {
        rig.pass(1min);
        rig.restart();
        rig.pass(4min);
        CHECK(rig.backend.controls == Strings(attempt, "Clear 1") && rig.alarms().empty());
    }
    for (int day = 0; day < 2; ++day) rig.pass(24h);
    CHECK_EQUAL(rig.backend.controls.size(), 3);
    CHECK_EQUAL(rig.alarms(), {1});
}

TEST(nothingIsRepairedOrRaisedWhileTheDataIsStale) {
    HealthRig rig(HealthMode::repair);
    const std::string id = rig.add(Phase::Queued);
    rig.move(id, Phase::Held, Cause::HeldBeforeStart);
    rig.backend.isDown = true;
    rig.pass(1h);
    CHECK(rig.why(id).stale && !rig.why(id).stuck && rig.backend.controls.empty());
}

TEST(aSystemHoldThatAPersonHasTakenOverIsNotReleased) {
    HealthRig rig(HealthMode::repair);
    const std::string id = rig.add(Phase::Queued);
    rig.move(id, Phase::Held, Cause::HeldBeforeStart);
    rig.service->control.move(JobAction::Hold, {id});
    rig.restart();
    for (int hour = 0; hour < 2; ++hour) rig.pass(1h);
    CHECK(rig.why(id).diagnosis == "Held" && rig.backend.controls == Strings{"Hold 1"});
}

TEST(onlyARerunnableJobIsRunAgain) {
    HealthRig rig(HealthMode::repair);
    const std::string held = rig.add(Phase::Running);
    rig.move(held, Phase::Held, Cause::HeldAfterStart);
    rig.add(Phase::Running);
    const std::string rerunnable = rig.add(Phase::Running, kRerunnable);
    rig.backend.hostList[0].state = HostState::down;
    for (const auto time : {0min, 2min}) rig.pass(time);
    CHECK_EQUAL(rig.backend.controls, {"Requeue 3"});
    CHECK_EQUAL(rig.alarms(), {1, 1});
    rig.move(rerunnable, Phase::Held);
    rig.pass();
    CHECK_EQUAL(rig.backend.controls, {"Requeue 3", "Release 3"});
}

TEST(aJobFromOutsideIsRepairedOnlyIfTheSiteSaysSo) {
    HealthRig rig(HealthMode::repair);
    SchedulerJob& outside = rig.backend.enqueue("");
    outside.phase = Phase::Held;
    outside.info.cause = Cause::HeldBeforeStart;
    for (const auto time : {0min, 1min}) rig.pass(time);
    CHECK(rig.why("1").stuck && rig.backend.controls.empty());
    rig.settings.health.repairOutsideJobs = true;
    rig.pass();
    CHECK_EQUAL(rig.backend.controls, {"Clear 1"});
}

TEST(aHostThatWasClosedAsTheServiceCrashedIsReopenedEvenWhenRepairIsOff) {
    HealthRig rig(HealthMode::repair);
    rig.settings.health.memoryFloor = Bytes{100 * kMiB};
    rig.backend.hostList[0].reservedMemory = Bytes{4090 * kMiB};
    rig.backend.hostList[1].state = HostState::offline;
    rig.backend.answers = {{.crashes = true}};
    CPPUNIT_ASSERT_THROW(rig.pass(), Crash);
    rig.restart();
    rig.pass();
    CHECK(rig.service->queries.hosts().records[0].state == HostState::up);
    rig.settings.health.mode = HealthMode::off;
    for (int round = 0; round < 2; ++round) rig.pass();
    CHECK_EQUAL(rig.backend.controls, {"Close n1", "Reopen n1"});
}

TEST(aHostThatAPersonReopensOrThatCannotBeClosedIsLeftForTheCoolDown) {
    HealthRig rig(HealthMode::repair);
    rig.settings.health.memoryFloor = Bytes{100 * kMiB};
    rig.backend.hostList[0].reservedMemory = Bytes{4090 * kMiB};
    rig.pass();
    rig.backend.hostList[0].state = HostState::up;
    for (const auto time : {0min, 4min}) rig.pass(time);
    CHECK_EQUAL(rig.backend.controls.size(), 1);
    rig.backend.answers.assign(2, {Verdict::Refused, false});
    for (const auto time : {1min, 1min, 4min, 1min}) rig.pass(time);
    CHECK_EQUAL(rig.backend.controls.size(), 3);
    CHECK_EQUAL(rig.alarms(), {1});
}

static void endOn(HealthRig& rig, const std::string& host, int status, const std::string& argument = "a") {
    const std::string document = jobDocument(application("<p:Argument>" + argument + "</p:Argument>"));
    const std::string id = rig.service->intake.accept({"ann", rig.system.account().name}, xml::parse(document), "")->id;
    rig.dispatch();
    rig.wrapperStarts(id, rig.job(id).nativeId);
    rig.wrapperEnds(id, status);
    rig.listed(id).phase = Phase::Ended;
    rig.listed(id).info.executionHosts = {host};
    rig.pass();
}

TEST(aProgramThatFailsEverywhereClosesNoHostAndTheLastHostIsNeverClosed) {
    HealthRig rig(HealthMode::repair);
    for (int job = 0; job < 10; ++job) endOn(rig, job % 2 == 0 ? "n1" : "n2", 1);
    CHECK(rig.backend.controls.empty() && rig.alarms().empty());
    rig.backend.hostList[1].state = HostState::offline;
    endOn(rig, "n2", 0);
    CHECK(rig.backend.controls.empty() && rig.alarms().size() == 1);
    rig.backend.hostList[1].state = HostState::up;
    rig.pass();
    for (int round = 0; round < 2; ++round) rig.pass(30min);
    CHECK_EQUAL(rig.backend.controls, {"Close n1", "Reopen n1"});
}

TEST(slipsInTheArgumentsOfAProgramThatWorksElsewhereCloseNoHost) {
    HealthRig rig(HealthMode::repair);
    endOn(rig, "n2", 0, "right");
    for (int job = 0; job < 10; ++job) endOn(rig, "n1", 127, "wrong");
    CHECK(rig.backend.controls.empty() && rig.alarms().empty());
}

TEST(aJobThatAPersonHoldsDuringItsGraceIsNotReleased) {
    HealthRig rig;
    const std::string id = rig.add(Phase::Running, kRerunnable);
    const std::string other = rig.add(Phase::Queued);
    rig.service->yielder.ask({id}, {.grace = 10min, .forJob = other});
    rig.move(id, Phase::Held);
    rig.move(other, Phase::Running);
    CHECK(rig.backend.controls.empty());
}

TEST(aJobIsInAMessageOnceAndItsLatestStateIsToldLast) {
    HealthRig rig;
    const std::string id = rig.add(Phase::Running, "<x:Notify>mailto:ann@example.org</x:Notify>");
    for (const Phase phase : {Phase::Suspended, Phase::Running}) rig.move(id, phase);
    const Time now = rig.service->system.time();
    rig.store->closeDueBatches(now, now, now);
    CHECK_EQUAL(rig.store->dueMessages(now).at(0).cause, "Suspended");
    CHECK_EQUAL(rig.alarms(), {1, 1});
}

TEST(usageCountsEachRunOnceAndNotTheWaitsBetween) {
    HealthRig rig;
    const std::string id = rig.add(Phase::Running, kRerunnable);
    for (const Phase phase : {Phase::Held, Phase::Running, Phase::Held}) {
        rig.pass(10min);
        rig.listed(id).info.startTime = rig.service->system.time();
        rig.move(id, phase);
    }
    rig.pass(1h);
    rig.service->jobs.apply({{id, event::Ended{Outcome::Cancelled}}});
    CHECK(rig.store->usage({}, Caller::theService()).records.at(0).wallTime == 20min);
}

TEST(aYieldWaitsOutItsGraceAcrossARestartAndARefusalLetsTheJobGoOn) {
    HealthRig rig;
    const std::string id = rig.add(Phase::Running, kRerunnable);
    const Path control = JobPaths{rig.job(id).folder}.control();
    rig.service->yielder.ask({id}, {.grace = 10min});
    rig.pass();
    CHECK(rig.system.read(control / "yield").has_value());
    rig.system.write(control / "warned", "");
    rig.pass();
    rig.restart();
    rig.pass(9min);
    CHECK(rig.backend.controls.empty());
    rig.backend.controlAnswer = {Verdict::Refused, "not today"};
    rig.pass(2min);
    CHECK(rig.why(id).yield == YieldStage::Failed && !rig.system.read(control / "yield"));
    CHECK_CONTAINS(rig.why(id).evidence.back(), "not today");
}

TEST(aHoldOnAJobThatYieldedForAnotherKeepsItHeld) {
    HealthRig rig;
    const std::string id = rig.add(Phase::Running, kRerunnable);
    const std::string other = rig.add(Phase::Queued);
    CHECK_FAILS(rig.service->yielder.ask({other}, {.forJob = id}), WrongState, "needs no room");
    rig.service->yielder.ask({id}, {.forJob = other});
    rig.pass();
    rig.move(id, Phase::Held);
    rig.service->control.move(JobAction::Hold, {id});
    rig.move(other, Phase::Running);
    CHECK(rig.backend.controls == Strings{"Requeue 1"} && rig.job(id).restarts == 0);
}

}  // namespace gridgate::test
