// Jobs that are only on disk must count, list and go just as those in memory do.
#include <random>

#include "service/jobs/job_walk.h"
#include "support/rig.h"

namespace gridgate::test::backlog {
namespace {

struct SmallRig : Rig {
    SmallRig() {
        settings.limits.backlogInMemory = 4;
        restart();
    }

    int64_t counted() const {
        int64_t all = 0;
        for (const auto& [job, count] : service->jobs.unfinished()) all += job->isSweep() ? 0 : count;
        return all;
    }

    std::string acceptSweep(int members) {
        const std::string loop = fmt::format("<s:LoopInteger start='1' end='{}'/>", members);
        const std::string document = sweepDocument(application("<p:Argument>N</p:Argument>"), "//p:Argument", loop);
        return service->intake.accept({"ann", system.account().name}, xml::parse(document), "")->id;
    }
};

Strings idsIn(const std::vector<JobInfo>& jobs) {
    Strings ids;
    for (const JobInfo& job : jobs) ids.push_back(job.activityId);
    return ids;
}

}  // namespace

TEST(aDeepBacklogStaysOnDiskAndGoesInOrder) {
    SmallRig rig;
    rig.settings.limits.maxUnfinished = 30;
    Strings ids;
    for (int i = 0; i < 30; ++i) ids.push_back(rig.accept());
    for (int start = 0; start < 2; ++start) {
        CHECK(rig.service->jobs.unfinished().size() <= 4 && rig.counted() == 30);
        CHECK_FAILS(rig.accept(), LimitReached, "30 unfinished");
        rig.restart();
    }
    for (int step = 0; step < 30; ++step) rig.dispatch();
    Strings tags;
    for (const SchedulerJob& job : rig.backend.jobs) tags.push_back(job.tag);
    CHECK_EQUAL(tags, ids);
}

TEST(aSweepCountsItsMembersOnDiskAfterARestart) {
    SmallRig rig;
    const std::string id = rig.acceptSweep(20);
    rig.service->control.cancel({id + "_3", id + "_19"}, "");
    rig.service->jobs.apply({{id + "_18", event::HeldBack{}}});
    rig.restart();
    rig.service->control.cancel({id + "_17"}, "");
    CHECK_EQUAL(rig.job(id).reason, "a sweep of 20: 16 Accepted, 1 Held, 3 Cancelled");
    rig.service->control.cancel({id}, "");
    CHECK(rig.job(id).outcome == Outcome::Cancelled && rig.service->jobs.unfinished().empty());
}

TEST(afterAnyChangesEachSearchFindsWhatItsFilterLetsThroughAndEachJobGoesOnce) {
    SmallRig rig;
    std::mt19937 chance(7);  // NOLINT(cert-msc51-cpp): a failure must be repeatable
    Strings ids = partsOf(rig.job(rig.acceptSweep(10)));
    const std::vector<JobEvent> events = {event::HeldBack{}, event::LetGo{}, event::CancelRequested{}};
    for (int step = 0; step < 150; ++step) {
        const size_t action = chance() % 12;
        if (action < 5) ids.push_back(rig.accept(action < 2 ? "bob" : "ann"));
        if (action >= 5 && action < 10) rig.service->jobs.apply({{ids[chance() % ids.size()], events[chance() % 3]}});
        if (action == 10 && chance() % 3 == 0) rig.restart();
        if (action == 11 && step < 75) rig.dispatch();
        CHECK_EQUAL(rig.counted(),
                    std::ranges::count_if(ids, [&](const std::string& id) { return !rig.job(id).isEnded(); }));
    }

    const Time now = rig.system.time();
    std::vector<InfoFilter> filters = {{.names = {"2", ids[20]}},
                                       {.owners = {"bob"}},
                                       {.since = now},
                                       {.until = now},
                                       {.sweeps = {sweepOf(ids[0])}},
                                       {.identities = {"ann"}},
                                       {.prefixes = {ids[30].substr(0, 5)}}};
    for (const char* state : {"Pending", "Held", "Accepted", "Queued", "Cancelled", "Done", "Ended", "Finished"})
        filters.push_back({.states = {state}});
    for (const Caller& viewer : {Caller::theService(), Caller{"bob"}}) {
        for (const InfoFilter& filter : filters) {
            std::vector<JobInfo> wanted = rig.service->queries.jobs().records;
            std::erase_if(wanted, [&](const JobInfo& job) {
                return !jobMatcher(filter)(job) || (!viewer.seesAll() && job.identity != viewer.identity);
            });
            CHECK_EQUAL(idsIn(rig.service->queries.jobs(filter, viewer).records), idsIn(wanted));

            std::multiset<std::string> paged;
            for (JobPage page{.more = true}; page.more;) {
                page = rig.service->queries.jobPage(filter, {.limit = 7, .changedSince = page.cursor}, viewer);
                for (const JobInfo& job : page.listing.records) paged.insert(job.activityId);
            }
            const Strings all = idsIn(wanted);
            CHECK(paged == std::multiset(all.begin(), all.end()));
        }
    }

    for (const std::string& id : ids) rig.service->jobs.apply({{id, event::LetGo{}}});
    for (size_t step = 0; step < ids.size(); ++step) rig.dispatch();
    for (const std::string& id : ids) {
        const int64_t copies = std::ranges::count(rig.backend.jobs, id, &SchedulerJob::tag);
        CHECK_EQUAL(copies, rig.job(id).isEnded() ? 0 : 1);
    }
}

}  // namespace gridgate::test::backlog
