#include "support/rig.h"

namespace gridgate::test {

TEST(anAcceptedJobSurvivesARestartAndIsSubmittedOnce) {
    Rig rig;
    const std::string id = rig.accept();
    rig.restart();
    rig.dispatch();
    rig.restart();
    rig.dispatch();
    CHECK_EQUAL(rig.backend.jobs.size(), 1);
    CHECK_EQUAL(rig.job(id).subState, SubState::Queued);
}

TEST(aCrashOnEitherSideOfTheCommandLeavesOneJob) {
    for (const bool takesEffect : {false, true}) {
        Rig rig;
        const std::string id = rig.accept();
        rig.backend.answers = {{.takesEffect = takesEffect, .crashes = true}};
        CPPUNIT_ASSERT_THROW(rig.dispatch(), Crash);
        rig.restart();
        rig.dispatch();
        CHECK_EQUAL(rig.backend.jobs.size(), 1);
        CHECK_EQUAL(rig.job(id).nativeId, "1");
    }
}

TEST(aJobInDoubtIsNotRepeatedWhileTheSchedulerCannotBeAsked) {
    Rig rig;
    rig.backend.answers = {{Verdict::Unknown}, {}};
    const std::string id = rig.submitted();
    rig.backend.isDown = true;
    rig.system.advance(Seconds(60));
    rig.dispatch();
    CHECK_EQUAL(rig.backend.jobs.size(), 1);
    CHECK_CONTAINS(rig.job(id).reason, "cannot tell yet");
}

TEST(aJobInDoubtThatHasComeAndGoneIsFoundByItsClaim) {
    Rig rig;
    rig.backend.answers = {{Verdict::Unknown}};
    const std::string id = rig.submitted();
    rig.wrapperStarts(id, "1");
    rig.wrapperEnds(id, 0);
    rig.backend.jobs.clear();
    rig.system.advance(Seconds(60));
    rig.dispatch();
    rig.poll();
    CHECK(rig.backend.jobs.empty());
    CHECK_EQUAL(rig.job(id).outcome, Outcome::Succeeded);
}

TEST(aRefusalEndsTheJobInTheSchedulersWords) {
    Rig rig;
    rig.backend.answers = {{Verdict::Refused, false}};
    const Job job = rig.job(rig.submitted());
    CHECK(job.outcome == Outcome::Refused && job.reason == "the scheduler's words");
    CHECK_EQUAL(activityStateOf(job), ActivityState::Failed);
}

TEST(aJobThatIsDeferredAloneHoldsUpNoOther) {
    Rig rig;
    rig.backend.answers = {{.verdict = Verdict::TryAgain, .takesEffect = false, .scope = Scope::Job}};
    const std::string waiting = rig.submitted();
    const std::string other = rig.accept();
    rig.dispatch();
    CHECK(rig.job(waiting).subState == SubState::Accepted && rig.job(other).subState == SubState::Queued);

    rig.system.advance(Seconds(1));
    rig.dispatch();
    CHECK_EQUAL(rig.job(waiting).subState, SubState::Queued);
}

TEST(aFolderThatCannotBeWrittenOnlyDelaysTheJob) {
    Rig rig;
    rig.system.diskIsFull = true;
    const std::string id = rig.submitted();
    CHECK_CONTAINS(rig.job(id).reason, "No space left");
    rig.system.diskIsFull = false;
    rig.system.advance(Seconds(1));
    rig.dispatch();
    CHECK_EQUAL(rig.job(id).subState, SubState::Queued);
}

TEST(ownersTakeTurnsWithinTheLimitsOnSubmittedJobs) {
    Rig rig;
    rig.settings.limits.maxSubmitted = 4;
    rig.settings.limits.maxSubmittedPerUser = 2;
    Strings ids;
    for (const char* owner : {"ann", "ann", "ann", "bob", "cai", "cai"}) ids.push_back(rig.accept(owner));
    rig.dispatch();
    rig.dispatch();
    Strings order;
    for (const SchedulerJob& job : rig.backend.jobs) order.push_back(job.tag);
    CHECK_EQUAL(order, {ids[0], ids[3], ids[4], ids[1]});
}

TEST(theLimitOnSubmittedJobsIsExplainedAndKeepsNoJobFromItsReservation) {
    Rig rig;
    rig.settings.limits.maxSubmitted = 1;
    rig.reserve("<ReservedSlotsCount>1</ReservedSlotsCount>");
    rig.submitted();
    const std::string heldBack = rig.accept();
    const std::string reserved = rig.accept("ann", "<x:Reservation>r1</x:Reservation>");
    rig.dispatch();
    CHECK_EQUAL(rig.job(reserved).subState, SubState::Queued);
    CHECK_CONTAINS(rig.service->queries.jobs({.names = {heldBack}}).records.at(0).reason, "limits.max_submitted");
}

TEST(aJobWhoseReservationEndsBeforeItIsSubmittedIsNotRun) {
    Rig rig;
    rig.reserve("<ReservedSlotsCount>1</ReservedSlotsCount>");
    const std::string id = rig.accept("ann", "<x:Reservation>r1</x:Reservation>");
    rig.system.advance(std::chrono::hours(3));
    rig.dispatch();
    CHECK(rig.job(id).outcome == Outcome::NotRun && rig.backend.jobs.empty());
}

TEST(aJobThatIsHeldOrCancelledEarlyNeverReachesTheScheduler) {
    Rig rig;
    const std::string held = rig.accept();
    const std::string cancelled = rig.accept();
    rig.service->control.move(JobAction::Hold, {held});
    rig.service->control.cancel({cancelled}, "");
    rig.restart();
    rig.dispatch();
    CHECK(rig.backend.jobs.empty() && rig.job(cancelled).outcome == Outcome::Cancelled);
    rig.service->control.move(JobAction::Release, {held});
    rig.dispatch();
    CHECK_EQUAL(rig.job(held).subState, SubState::Queued);
}

}  // namespace gridgate::test
