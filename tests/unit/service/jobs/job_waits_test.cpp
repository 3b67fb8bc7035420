#include "support/check.h"
#include "support/rig.h"

namespace gridgate::test {

static bool hasEnded(const Job& job) {
    return job.isEnded();
}

TEST(aWaitIsOverOnceWhenItsLastJobHasEnded) {
    Rig rig;
    const Strings ids = {rig.accept(), "unknown", rig.accept()};
    int calls = 0;
    const JobWaits::Wait wait(rig.service->waits, ids, hasEnded, [&] { ++calls; });
    rig.service->control.cancel({ids[2]}, "");
    rig.service->control.move(JobAction::Hold, {ids[0]});
    CHECK(!wait.isOver() && calls == 0);
    rig.service->control.cancel({ids[0]}, "");
    CHECK(wait.isOver() && calls == 1);
}

TEST(aWaitThatHasGoneIsNotCalledAndAStopEndsTheOthers) {
    Rig rig;
    const Strings ids = {rig.accept()};
    int calls = 0;
    std::optional<JobWaits::Wait> gone(std::in_place, rig.service->waits, ids, hasEnded, [&] { calls += 10; });
    const JobWaits::Wait staying(rig.service->waits, ids, hasEnded, [&] { ++calls; });
    gone.reset();
    rig.service->waits.endAll();
    CHECK(staying.isOver() && calls == 1);
    CHECK(JobWaits::Wait(rig.service->waits, ids, hasEnded, [] {}).isOver());
}

TEST(theTableTellsEachWorkerWhenAJobComesItsWay) {
    Rig rig;
    Strings heard;
    const auto listen = [&](JobTopic topic, const std::string& name) {
        rig.service->jobs.subscribe(topic, [&heard, name](const std::vector<JobPtr>&) { heard.push_back(name); });
    };
    listen(JobTopic::AwaitsSubmission, "submit");
    listen(JobTopic::AwaitsCancel, "cancel");
    listen(JobTopic::LeftScheduler, "left");

    // A failed attempt must not wake the dispatcher again, or it would spin.
    rig.backend.answers = {{Verdict::TryAgain, false}};
    const std::string id = rig.submitted();
    CHECK_EQUAL(heard, {"submit"});

    rig.system.advance(Seconds(60));
    rig.dispatch();
    rig.service->control.cancel({id}, "");
    rig.service->jobs.apply({{id, event::Ended{Outcome::Cancelled}}});
    CHECK_EQUAL(heard, {"submit", "cancel", "left"});
}

}  // namespace gridgate::test
