#include "support/rig.h"

namespace gridgate::test {

TEST(aFailedPollChangesNothingButMarksTheListStale) {
    Rig rig;
    const std::string id = rig.submitted();
    rig.poll();
    rig.backend.isDown = true;
    for (int round = 0; round < 2; ++round) {
        rig.system.advance(Seconds(3600));
        rig.poll();
    }
    CHECK_EQUAL(rig.job(id).subState, SubState::Queued);
    CHECK(rig.service->queries.jobs().stale && !rig.service->status().troubles.empty());
}

TEST(aJobThatVanishesIsLostAfterTheGraceAndCanNoLongerStart) {
    Rig rig;
    const std::string id = rig.submitted();
    rig.backend.jobs.clear();
    rig.poll();
    CHECK(!rig.job(id).isEnded());
    rig.system.advance(rig.settings.recordGrace);
    rig.poll();
    CHECK_EQUAL(rig.job(id).outcome, Outcome::Lost);
    CHECK(!rig.wrapperStarts(id, "1"));
}

TEST(aJobThatShowsSignsOfLifeIsNotLostWhateverTheListingSays) {
    Rig rig;
    const std::string id = rig.submitted();
    rig.wrapperStarts(id, "1");
    rig.backend.jobs.clear();
    for (int minute = 0; minute < 20; ++minute) {
        rig.system.write(JobPaths{rig.job(id).folder}.control() / "alive", formatTime(toTime(rig.system.now())));
        rig.poll();
        rig.system.advance(Seconds(60));
        rig.poll();
    }
    CHECK(!rig.job(id).isEnded());
    rig.system.advance(Seconds(60));
    rig.poll();
    CHECK_EQUAL(rig.job(id).outcome, Outcome::Lost);
}

TEST(aRecordThatShowsLateStillCounts) {
    Rig rig;
    const std::string id = rig.submitted();
    rig.wrapperStarts(id, "1");
    rig.backend.jobs.clear();
    rig.poll();
    rig.wrapperEnds(id, 3);
    rig.poll();
    CHECK(rig.job(id).outcome == Outcome::Failed && rig.job(id).exitCode == 3);
}

TEST(aRequeuedJobStaysRunningForBes) {
    Rig rig;
    const std::string id = rig.submitted();
    for (const Phase phase : {Phase::Running, Phase::Queued}) {
        rig.backend.jobs[0].phase = phase;
        rig.poll();
    }
    CHECK(rig.job(id).subState == SubState::Queued && activityStateOf(rig.job(id)) == ActivityState::Running);
}

TEST(theTwinThatWinsTheClaimBecomesTheActivity) {
    Rig rig;
    const std::string id = rig.submitted();
    rig.backend.enqueue(id);
    rig.poll();
    CHECK(rig.backend.controls.empty());
    rig.wrapperStarts(id, "2");
    rig.poll();
    rig.poll();
    CHECK_EQUAL(rig.job(id).nativeId, "2");
    CHECK_EQUAL(rig.backend.controls, {"Cancel 1"});
}

TEST(anotherUsersCopyOfATagIsNoTwin) {
    Rig rig;
    const std::string id = rig.submitted();
    rig.backend.enqueue(id).info.ownerName = "another";
    rig.wrapperStarts(id, "1");
    rig.poll();
    CHECK(rig.backend.controls.empty());
    CHECK_EQUAL(rig.service->queries.jobs().records.size(), 2);
}

TEST(aJobThatSpoilsItsOwnFolderIsLostAfterTheGrace) {
    Rig rig;
    const std::string id = rig.submitted();
    rig.system.write(JobPaths{rig.job(id).folder}.control() / "claim", "not a link");
    rig.backend.jobs.clear();
    rig.poll();
    CHECK(!rig.job(id).isEnded());
    rig.system.advance(rig.settings.recordGrace);
    rig.poll();
    CHECK_EQUAL(rig.job(id).outcome, Outcome::Lost);
}

TEST(aReusedIdIsNeitherFollowedNorCancelled) {
    Rig rig;
    const std::string id = rig.submitted();
    rig.backend.jobs[0].tag = "";
    rig.backend.jobs[0].info.ownerName = "another";
    rig.service->control.cancel({id}, "");
    rig.poll();
    CHECK(rig.job(id).outcome == Outcome::Cancelled && rig.backend.controls.empty());
}

TEST(aCancelIsRepeatedAcrossARestartUntilTheJobHasGone) {
    Rig rig;
    const std::string id = rig.submitted();
    rig.service->control.cancel({id}, "on request");
    rig.restart();
    rig.poll();
    CHECK(!rig.wrapperStarts(id, "1"));
    rig.system.advance(Seconds(10));
    rig.poll();
    CHECK_EQUAL(rig.backend.controls, {"Cancel 1", "Cancel 1"});
    rig.backend.jobs.clear();
    rig.poll();
    CHECK(rig.job(id).outcome == Outcome::Cancelled && rig.job(id).reason == "on request");
}

// Each cancel may restart the scheduler's timer for the kill.
TEST(theCancelOfARunningJobIsRepeatedEverMoreRarely) {
    Rig rig;
    const std::string id = rig.submitted();
    rig.wrapperStarts(id, "1");
    rig.backend.jobs[0].phase = Phase::Running;
    rig.backend.jobs[0].info.jobStatus = JobStatus::Running;
    rig.poll();
    rig.service->control.cancel({id}, "");
    std::vector<int> secondsOfCancels;
    for (int second = 0; second < 300; second += 10) {
        rig.poll();
        if (!std::exchange(rig.backend.controls, {}).empty()) secondsOfCancels.push_back(second);
        rig.system.advance(Seconds(10));
    }
    CHECK_EQUAL(secondsOfCancels, {0, 30, 90, 210});
}

TEST(aSubmissionThatLandsAfterItsCancelIsCancelledToo) {
    Rig rig;
    rig.backend.answers = {{Verdict::Unknown, false}};
    const std::string id = rig.submitted();
    rig.service->control.cancel({id}, "");
    rig.poll();
    CHECK_EQUAL(rig.job(id).outcome, Outcome::Cancelled);
    rig.backend.enqueue(id);
    rig.poll();
    CHECK(!rig.wrapperStarts(id, "1"));
    CHECK_EQUAL(rig.backend.controls, {"Cancel 1"});
}

TEST(endedJobsAndTheirFoldersGoAfterTheRetention) {
    Rig rig;
    const std::string running = rig.submitted();
    const Job ended = rig.job(rig.submitted());
    rig.service->control.cancel({ended.id}, "");
    rig.backend.jobs.pop_back();
    rig.poll();
    rig.system.advance(rig.settings.retention);
    rig.service->retention.task().runNow();
    rig.restart();
    CHECK_EQUAL(rig.service->jobs.size(), 1);
    CHECK(!std::filesystem::exists(ended.folder) && std::filesystem::exists(rig.job(running).folder));
}

TEST(oneHangEarnsLittleRestButASlowSchedulerEarnsItsFullShare) {
    const Schedule::Duration quick = Milliseconds(20);
    CHECK(Schedule::costOf(quick, Seconds(30)) == quick && Schedule::costOf(Seconds(3600), quick) < Seconds(3));
    Schedule::Duration cost = quick;
    for (int poll = 0; poll < 4; ++poll) cost = Schedule::costOf(Seconds(30), cost);
    CHECK(cost == Seconds(30));
}

TEST(pollsComeSoonAfterNewsButNeverCrowdTheScheduler) {
    const Schedule pace{.interval = Seconds(10), .shortestGap = Milliseconds(250), .idleFactor = 5, .followsUp = true};
    const Milliseconds quick(1);
    CHECK(pace.gap(quick, std::nullopt) == Seconds(10));
    CHECK(pace.gap(quick, Seconds(-1)) == Milliseconds(250));
    CHECK(pace.gap(Seconds(1), Seconds(-1)) == Seconds(5));
    CHECK(pace.gap(quick, Seconds(2)) == Seconds(2));
}

TEST(aHoldThatTheSchedulerTakesForASuspensionIsUndone) {
    Rig rig;
    const std::string id = rig.submitted();
    rig.backend.jobs.at(0).phase = Phase::Suspended;
    CHECK_CONTAINS(rig.service->control.move(JobAction::Hold, {id}).at(0).error.value().what(), "it started first");
    CHECK_EQUAL(rig.backend.controls, {"Hold 1", "Resume 1"});
}

}  // namespace gridgate::test
