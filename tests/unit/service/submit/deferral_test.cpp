// Jobs that wait for a fault or for room: who waits, how they are probed, and when they are given up.
#include "support/rig.h"

namespace gridgate::test {
namespace {

constexpr ScriptedBackend::Answer kFullQuota{Verdict::TryAgain, false, false, Scope::Account, true};

void dispatchFor(Rig& rig, Seconds time, Seconds step = Seconds(30)) {
    for (Seconds passed{}; passed < time; passed += step) {
        rig.dispatch();
        rig.system.advance(step);
    }
}

int64_t countIn(const Rig& rig, const Strings& ids, SubState state) {
    return std::ranges::count_if(ids, [&](const std::string& id) { return rig.job(id).subState == state; });
}

Strings acceptMany(Rig& rig, int count, const std::string& extensions = "") {
    Strings ids;
    while (count-- > 0) ids.push_back(rig.accept("ann", extensions));
    return ids;
}

void offerQueues(Rig& rig, const Strings& names) {
    rig.settings.queues = names;
    for (const std::string& name : names) rig.backend.queueList.emplace_back().queueName = name;
    rig.pollCluster();
}

}  // namespace

TEST(aDeferredScopeIsProbedWithOneJobAndLoggedOnce) {
    Rig rig;
    const Strings ids = acceptMany(rig, 20);
    rig.backend.answers.assign(1000, kFullQuota);
    dispatchFor(rig, Seconds(300));
    CHECK_EQUAL(rig.backend.answers.size(), 990);
    CHECK_EQUAL(rig.store->eventsOf(ids.front()).size(), 3);
    CHECK_EQUAL(rig.service->queries.jobs({.names = {ids.back()}}).records.at(0).reason, "the scheduler's words");

    rig.backend.answers.clear();
    dispatchFor(rig, Seconds(5), Seconds(1));
    Strings order;
    for (const SchedulerJob& job : rig.backend.jobs) order.push_back(job.tag);
    CHECK_EQUAL(order, ids);
}

TEST(anUnbrokenFaultEndsJobsAtGiveUpAfterAcrossRestarts) {
    Rig rig;
    rig.settings.giveUpAfter = Seconds(600);
    const Strings early = acceptMany(rig, 3);
    rig.backend.isDown = true;
    dispatchFor(rig, Seconds(400));
    rig.restart();
    const std::string late = rig.accept();
    dispatchFor(rig, Seconds(150));
    CHECK_EQUAL(countIn(rig, early, SubState::Ended), 0);

    dispatchFor(rig, Seconds(150));
    for (const std::string& id : early) CHECK_EQUAL(rig.job(id).outcome, Outcome::NotRun);
    CHECK_CONTAINS(rig.job(early.back()).reason, "(give_up_after): the scheduler's words");
    CHECK(!rig.job(late).isEnded());
}

TEST(neitherAFullQuotaNorAJumpOfTheClockCountsTowardsGivingUp) {
    Rig rig;
    rig.settings.giveUpAfter = Seconds(600);
    const std::string id = rig.accept();
    rig.backend.answers.assign(40, kFullQuota);
    rig.backend.isDown = true;
    dispatchFor(rig, Seconds(1500));
    rig.system.clock = rig.system.now() + std::chrono::days(30);
    dispatchFor(rig, Seconds(60));
    CHECK(!rig.job(id).isEnded());
}

TEST(aJobInDoubtThatIsGivenUpCanNeverStart) {
    Rig rig;
    rig.settings.giveUpAfter = Seconds(60);
    rig.backend.answers = {{Verdict::Unknown}};
    const std::string id = rig.submitted();
    rig.backend.isDown = true;
    dispatchFor(rig, Seconds(200));
    CHECK(rig.job(id).outcome == Outcome::NotRun && !rig.wrapperStarts(id, "1"));
}

TEST(aMistypedSettingDefersTheJobsThatItNoLongerFits) {
    Rig rig;
    offerQueues(rig, {"long", "short"});
    const std::string id = rig.accept("ann", "<x:Queue>short</x:Queue>");
    rig.settings.queues = {"long", "shrot"};
    rig.restart();
    const std::string other = rig.submitted();
    CHECK_CONTAINS(rig.job(id).reason, "Queue short is unknown");
    CHECK_EQUAL(rig.job(other).subState, SubState::Queued);
    CHECK_EQUAL(rig.service->reporter.explain(Caller::theService(), id).diagnosis, "SiteOutage");

    rig.settings.queues = {"long", "short"};
    rig.restart();
    rig.dispatch();
    CHECK_EQUAL(rig.job(id).subState, SubState::Queued);
}

TEST(aFloodLeavesATenthOfThePlacesToOtherQueues) {
    Rig rig;
    rig.settings.limits.maxSubmitted = 40;
    offerQueues(rig, {"idle", "down"});
    const Strings flood = acceptMany(rig, 50, "<x:Queue>down</x:Queue>");
    dispatchFor(rig, Seconds(2), Seconds(1));
    CHECK_EQUAL(countIn(rig, flood, SubState::Queued), 36);
    CHECK_EQUAL(rig.job(rig.submitted()).subState, SubState::Queued);
}

TEST(aRoutineThatKeepsFailingIsNamed) {
    PeriodicTask task("the dispatcher", {}, [] { throw std::bad_alloc(); });
    task.runNow({});
    CHECK(!task.trouble(Seconds(60)));
    task.runNow({});
    CHECK_CONTAINS(task.trouble(Seconds(60)).value(), "the dispatcher keeps failing");
}

}  // namespace gridgate::test
