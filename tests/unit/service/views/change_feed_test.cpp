#include <random>

#include "support/rig.h"

namespace gridgate::test {
namespace {

// Keeps its own copy of the list from the feed alone, and goes on from its cursor whenever it has lost its
// subscription.
struct Portal {
    Caller viewer;
    std::string cursor{};
    std::map<std::string, JobInfo> jobs{};
    std::unique_ptr<ChangeFeed::Subscription> subscription{};
    int64_t wakes = 0;

    static std::string keyOf(const JobInfo& job) { return job.activityId.empty() ? job.jobId : job.activityId; }

    void subscribe(const Rig& rig, const InfoFilter& filter = {}) {
        subscription = std::make_unique<ChangeFeed::Subscription>(rig.service->changeFeed, viewer,
                                                                  rig.service->changes.cursorFrom(cursor),
                                                                  jobMatcher(filter), marksOf(filter));
        subscription->whenThereIsNews([this] { ++wakes; });
    }

    size_t take(size_t most) {
        const std::vector<JobNewsPtr> taken = subscription->take(most);
        for (const JobNewsPtr& news : taken) {
            cursor = news->cursor;
            if (news->isRemoval) jobs.erase(keyOf(news->job));
            if (!news->isRemoval) jobs[keyOf(news->job)] = viewer.shown(news->job);
        }
        return taken.size();
    }

    // A pass of the feed has a time limit, so on a busy machine it may end before this listener's turn.
    void catchUp(const Rig& rig) {
        const Service& service = *rig.service;
        do {
            rig.service->changeFeed.task().runNow();
            take(SIZE_MAX);
        } while (service.changes.cursorFrom(subscription->cursor()).position < service.jobs.revisions().settled());
    }

    bool agreesWith(const Rig& rig) const {
        std::map<std::string, JobInfo> whole;
        for (const JobInfo& job : rig.service->queries.jobs({}, viewer).records) whole[keyOf(job)] = job;
        return whole == jobs;
    }
};

void acceptMany(Rig& rig, const std::string& owner, int64_t count) {
    const xml::Element job = xml::parse(jobDocument(application()));
    const jsdl::Batch batch{count, [&](int64_t, const jsdl::Batch::Use& use) { use(job); }};
    Strings programs;
    rig.service->intake.accept({owner, rig.system.account().name}, batch, "", programs);
}

}  // namespace

TEST(aListenerToOneJobIsNotWokenForAnother) {
    Rig rig;
    const std::string followed = rig.accept("ann");
    Portal ann{{"ann"}};
    ann.subscribe(rig, {.names = {followed}});
    ann.catchUp(rig);
    ann.wakes = 0;
    rig.accept("ann");
    rig.service->changeFeed.task().runNow();
    CHECK(ann.wakes == 0);

    rig.service->control.cancel({followed}, "");
    ann.catchUp(rig);
    CHECK(ann.jobs.size() == 1 && ann.jobs.at(followed).outcome == Outcome::Cancelled);
}

TEST(aListenerIsWokenOnlyForItsOwnJobs) {
    Rig rig;
    Portal ann{{"ann"}};
    Portal bob{{"bob"}};
    Portal monitor{{.identity = "eye", .role = Role::Monitor}};
    for (Portal* each : {&ann, &bob, &monitor}) {
        each->subscribe(rig);
        each->catchUp(rig);
        each->wakes = 0;
    }
    const std::string id = rig.accept("ann");
    rig.service->changeFeed.task().runNow();
    CHECK(ann.wakes == 1 && bob.wakes == 0 && monitor.wakes == 1);

    const JobNewsPtr news = ann.subscription->take(9).at(0);
    CHECK(news->job.activityId == id && news == monitor.subscription->take(9).at(0) && bob.take(9) == 0);
    CHECK(!contains(news->jsonFor(monitor.viewer), "Identity") &&
          contains(news->jsonFor(Caller::theService()), "Identity"));
    CHECK_EQUAL(bob.subscription->cursor(), news->cursor);
}

TEST(aChangeIsNotToldWhileAnEarlierOneIsStillOnItsWayToTheDisk) {
    Rig rig;
    Portal portal{{"ann"}};
    portal.subscribe(rig);
    std::optional<Revisions::Pending> slow(std::in_place, rig.service->jobs.revisions());
    slow->next();
    rig.accept("ann");
    portal.catchUp(rig);
    CHECK(portal.jobs.empty());
    slow.reset();
    portal.catchUp(rig);
    CHECK_EQUAL(portal.jobs.size(), 1);
}

TEST(aListenerThatFallsFarBehindMissesNothing) {
    Rig rig;
    Portal portal{{"ann"}};
    portal.subscribe(rig);
    portal.catchUp(rig);
    for (const int64_t count : {10'000, 10'000, 500}) acceptMany(rig, "ann", count);
    for (int pass = 0; pass < 12; ++pass) rig.service->changeFeed.task().runNow();
    CHECK_EQUAL(portal.take(SIZE_MAX), 0);  // it holds no news any more
    portal.catchUp(rig);
    CHECK_EQUAL(portal.jobs.size(), 20'500);
}

TEST(aFilterThatPassesLittleStillMovesTheCursor) {
    Rig rig;
    acceptMany(rig, "ann", 2500);
    const std::string wanted = rig.accept("ann", R"(<x:Label name="run">7</x:Label>)");
    Portal portal{{"ann"}};
    portal.subscribe(rig, {.labels = {"run=7"}});
    portal.catchUp(rig);
    CHECK(portal.jobs.size() == 1 && portal.jobs.contains(wanted));
}

TEST(oneIdentityHasOnlySoManyListeners) {
    Rig rig;
    rig.settings.limits.listenersPerUser = 1;
    Portal first{{"ann"}};
    Portal second{{"ann"}};
    Portal other{{"bob"}};
    first.subscribe(rig);
    CHECK_FAILS(second.subscribe(rig), LimitReached, "limits.listeners_per_user");
    other.subscribe(rig);
    first.subscription.reset();
    second.subscribe(rig);
    CHECK_EQUAL(rig.service->changeFeed.listeners(), 2);
}

TEST(aPortalEndsWithTheWholeListWhateverHappensWhileItListens) {
    for (const unsigned seed : {1, 2, 3}) {
        std::mt19937 chance(seed);
        Rig rig;
        rig.settings.retention = Seconds(1);
        Strings ids = {rig.accept()};
        std::deque<Portal> portals;
        const Caller viewers[] = {{"ann", rig.system.account().name}, {"bob"}, Caller::theService()};
        const auto any = [&]() -> Portal& { return portals.at(chance() % portals.size()); };
        const std::function<void()> happenings[] = {
            [&] { portals.emplace_back(Portal{viewers[chance() % 3]}).subscribe(rig); },
            [&] { ids.push_back(rig.accept(chance() % 2 == 0 ? "ann" : "bob")); },
            [&] { acceptMany(rig, "bob", 40); },
            [&] { rig.service->control.cancel({ids.at(chance() % ids.size())}, ""); },
            [&] { rig.backend.enqueue(""); },
            [&] { std::erase_if(rig.backend.jobs, [&](const SchedulerJob&) { return chance() % 4 == 0; }); },
            [&] { rig.poll(); },
            [&] {
                rig.system.advance(rig.settings.retention);
                rig.service->retention.task().runNow();
            },
            [&] { rig.service->changeFeed.task().runNow(); },
            [&] { rig.service->changeFeed.task().runNow(); },
            [&] { any().take(chance() % 50); },
            [&] { any().take(chance() % 50); },
            [&] { any().subscribe(rig); },
            [&] {
                Portal& portal = any();
                portal.cursor = portal.subscription->cursor();
                portal.subscribe(rig);
            },
            [&] {
                for (Portal& portal : portals) portal.subscription.reset();
                rig.restart();
                rig.poll();
                for (Portal& portal : portals) portal.subscribe(rig);
            },
        };
        happenings[0]();
        for (int step = 0; step < 150; ++step) happenings[chance() % std::size(happenings)]();
        for (Portal& portal : portals) {
            portal.catchUp(rig);
            CHECK(portal.agreesWith(rig));
        }
    }
}

}  // namespace gridgate::test
