#include "support/rig.h"

namespace gridgate::test::merging {
namespace {

struct ArrayRig : Rig {
    explicit ArrayRig(int jobs) {
        backend.offerArrays();
        restart();
        for (int i = 0; i < jobs; ++i) ids.push_back(accept());
    }

    void dispatchAll() {
        for (int step = 0; step < 20; ++step) {
            system.advance(Seconds(1));
            dispatch();
        }
    }

    std::vector<size_t> sizes() const {
        std::vector<size_t> all;
        all.reserve(backend.launches.size());
        for (const Launch& each : backend.launches) all.push_back(std::max<size_t>(each.tasks.size(), 1));
        return all;
    }

    Strings ids;
};

}  // namespace

TEST(aBacklogGoesAsOneArrayForEachIdentityAndShape) {
    ArrayRig rig(5);
    for (int i = 0; i < 4; ++i)
        rig.accept("ann", "<Resources><TotalCPUCount><Exact>2</Exact></TotalCPUCount></Resources>");
    for (int i = 0; i < 4; ++i) rig.accept("bob");
    rig.accept();
    rig.dispatchAll();
    const std::vector<size_t> sizes = rig.sizes();
    CHECK(std::multiset(sizes.begin(), sizes.end()) == std::multiset<size_t>{4, 4, 6});
    rig.poll();
    CHECK(rig.service->cluster.snapshot()->jobs.value->others.empty());
    for (const std::string& id : rig.ids) CHECK_EQUAL(rig.job(id).subState, SubState::Queued);
}

TEST(aFewJobsGoAloneAndAtOnce) {
    ArrayRig rig(3);
    rig.dispatch();
    CHECK(rig.sizes() == std::vector<size_t>{1, 1, 1});
}

TEST(aSiteCanTurnMergingOff) {
    ArrayRig rig(5);
    rig.settings.limits.mergesBacklog = false;
    rig.restart();
    rig.dispatch();
    CHECK(rig.sizes() == std::vector<size_t>(5, 1));
}

TEST(anArrayThatLandedBeforeACrashIsFoundAndNotSentAgain) {
    ArrayRig rig(5);
    rig.backend.answers = {{.crashes = true}};
    try {
        rig.dispatch();
    } catch (const Crash&) {
        rig.restart();
    }
    rig.dispatchAll();
    CHECK_EQUAL(rig.backend.jobs.size(), 5);
    for (size_t i = 0; i < rig.ids.size(); ++i) CHECK_EQUAL(rig.job(rig.ids[i]).nativeId, std::to_string(i + 1));
}

TEST(aRefusedArrayIsHalvedAndEndsNoJob) {
    ArrayRig rig(8);
    rig.backend.answers = {{Verdict::Refused, false}};
    rig.dispatchAll();
    CHECK(rig.sizes() == std::vector<size_t>{8, 4, 4});
    for (const std::string& id : rig.ids) CHECK_EQUAL(rig.job(id).subState, SubState::Queued);
}

TEST(jobsThatAreRefusedAloneTooLeaveMergingOnForOthers) {
    ArrayRig rig(4);
    rig.backend.answers.assign(20, {Verdict::Refused, false});
    rig.dispatchAll();
    for (const std::string& id : rig.ids) CHECK_EQUAL(rig.job(id).outcome, Outcome::Refused);
    rig.backend.answers.clear();
    for (int i = 0; i < 4; ++i) rig.accept();
    rig.dispatchAll();
    CHECK_EQUAL(rig.sizes().back(), 4);
}

TEST(aDeletedJobsTaskIsBarredAndTheArrayGoesWithItsLastJob) {
    ArrayRig rig(4);
    rig.dispatch();
    const JobPaths array = rig.backend.launches.at(0).paths;
    const auto endAndDelete = [&](const std::string& id) {
        rig.service->jobs.apply({{id, event::Ended{Outcome::Cancelled}}, {id, event::DeleteRequested{}}});
        rig.service->remover.task().runNow();
        rig.service->arrays.task().runNow();
    };
    endAndDelete(rig.ids[1]);
    CHECK(exists(array.control() / "barred-2") && !exists(array.control() / "barred-1"));
    rig.restart();
    for (const size_t i : {0, 2, 3}) endAndDelete(rig.ids[i]);
    CHECK(!exists(array.root) && rig.store->loadArrays().empty());

    // Its tasks are still gridgate's, and are cancelled.
    rig.poll();
    CHECK(rig.service->queries.jobs().records.empty() && rig.backend.controls.size() == 4);
}

}  // namespace gridgate::test::merging
