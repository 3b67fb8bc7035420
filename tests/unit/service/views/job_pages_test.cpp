#include <random>

#include "support/rig.h"

namespace gridgate::test {
namespace {

// Keeps its own copy of the list, from pages alone.
struct Broker {
    InfoFilter filter{};
    std::string cursor{};
    std::map<std::string, JobInfo> jobs{};

    static std::string keyOf(const auto& job) { return job.activityId.empty() ? job.jobId : job.activityId; }

    JobPage fetch(const Rig& rig, int64_t limit = 100) {
        JobPage page = rig.service->queries.jobPage(filter, {limit, cursor}, Caller::theService());
        for (const RemovedJob& removed : page.removed) jobs.erase(keyOf(removed));
        for (const JobInfo& job : page.listing.records) jobs[keyOf(job)] = job;
        cursor = page.cursor;
        return page;
    }

    bool agreesWith(const Rig& rig) const {
        std::map<std::string, JobInfo> whole;
        for (const JobInfo& job : rig.service->queries.jobs(filter).records) whole[keyOf(job)] = job;
        return whole == jobs;
    }
};

void expireEndedJobs(Rig& rig) {
    rig.system.advance(rig.settings.retention);
    rig.service->retention.task().runNow();
}

}  // namespace

TEST(aCursorGivesOnlyWhatMovedEvenAfterARestart) {
    Rig rig;
    const std::string moving = rig.accept();
    rig.accept();
    Broker broker;
    CHECK_EQUAL(broker.fetch(rig).listing.records.size(), 2);
    rig.service->control.cancel({moving}, "");
    rig.restart();
    const JobPage page = broker.fetch(rig);
    CHECK(page.listing.records.size() == 1 && page.listing.records[0].activityId == moving && !page.more);
    CHECK(broker.fetch(rig).listing.records.empty());
}

TEST(anOutsideJobThatGoesWhileTheServiceIsDownIsReportedAsRemoved) {
    Rig rig;
    rig.backend.enqueue("");
    rig.poll();
    Broker broker;
    broker.fetch(rig);
    rig.backend.jobs[0].info.cpuTime = Seconds(5);
    rig.poll();
    CHECK(broker.fetch(rig).listing.records.empty());

    rig.backend.jobs.clear();
    rig.restart();
    rig.poll();
    CHECK_EQUAL(broker.fetch(rig).removed, {{.jobId = "1"}});
}

TEST(anEndedJobNeedsNoSecondChangeWhenTheSchedulerForgetsIt) {
    Rig rig;
    rig.submitted();
    rig.backend.jobs[0].phase = Phase::Ended;
    rig.backend.jobs[0].info.outcome = Outcome::NotRun;
    rig.poll();
    Broker broker;
    broker.fetch(rig);
    rig.backend.jobs.clear();
    rig.poll();
    broker.fetch(rig);
    CHECK(broker.agreesWith(rig));
}

TEST(aChangeThatIsStillOnItsWayToTheDiskIsNotSkipped) {
    Revisions revisions{Instant()};
    std::optional<Revisions::Pending> slow(std::in_place, revisions);
    const int64_t first = slow->next();
    const int64_t second = Revisions::Pending(revisions).next();
    CHECK(revisions.settled() < first);
    slow.reset();
    CHECK_EQUAL(revisions.settled(), second);
}

TEST(aCursorThatCannotBeHonouredIsRefused) {
    Rig rig;
    rig.settings.retention = Seconds(1);
    Broker broker;
    broker.fetch(rig);
    for (const char* made : {"x.0.0", ".1", ".-1.0", ".9223372036854775807.9223372036854775807"})
        CHECK_FAILS(Broker{.cursor = rig.store->id() + made}.fetch(rig), BadCursor,
                    "is not a Cursor from this service");

    rig.service->control.cancel({rig.accept()}, "");
    expireEndedJobs(rig);
    Broker attentive = broker;
    CHECK_EQUAL(attentive.fetch(rig).removed.size(), 1);
    rig.system.advance(kRemovalsKept);
    expireEndedJobs(rig);
    rig.restart();
    CHECK_FAILS(broker.fetch(rig), BadCursor, "is too old");
    CHECK(attentive.fetch(rig).removed.empty());

    Rig other;
    other.system.clock = rig.system.now();
    other.restart();
    CHECK_FAILS(attentive.fetch(other), BadCursor, "is not a Cursor from this service");
}

TEST(recentRemovalsOutlastOldOnes) {
    Rig rig;
    rig.settings.retention = Seconds(1);
    const auto removeAJob = [&] {
        rig.service->control.cancel({rig.accept()}, "");
        expireEndedJobs(rig);
        return rig.store->lastRemoval();
    };
    const int64_t old = removeAJob();
    rig.system.advance(kRemovalsKept);
    const int64_t recent = removeAJob();
    CHECK(old > 0 && recent > old);
    CHECK_EQUAL(rig.store->removalsKnownAfter(), old);
}

TEST(aBrokerThatFollowsPagesEndsWithTheWholeListWhateverHappensBetweenThem) {
    std::mt19937 chance(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): repeatable on purpose
    Rig rig;
    rig.settings.retention = Seconds(1);
    Strings ids;
    std::vector<Broker> brokers;
    const std::function<void()> happenings[] = {
        [&] { ids.push_back(rig.accept()); },
        [&] { rig.service->control.cancel({ids.at(chance() % ids.size())}, ""); },
        [&] { rig.backend.enqueue(""); },
        [&] { std::erase_if(rig.backend.jobs, [&](const SchedulerJob&) { return chance() % 4 == 0; }); },
        [&] { rig.poll(); },
        [&] { expireEndedJobs(rig); },
        [&] { rig.restart(); },
        [&] { brokers.push_back({.filter = {.states = chance() % 2 == 0 ? Strings{"Pending"} : Strings{}}}); },
    };
    happenings[0]();
    for (int step = 0; step < 200; ++step) {
        happenings[chance() % std::size(happenings)]();
        for (Broker& broker : brokers) {
            if (chance() % 4 == 0) broker.fetch(rig, 2);
        }
    }
    rig.poll();
    CHECK(brokers.size() > 10);
    for (Broker& broker : brokers) {
        while (broker.fetch(rig, 3).more) {
        }
        CHECK(broker.agreesWith(rig));
    }
}

}  // namespace gridgate::test
