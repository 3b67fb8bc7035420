#include "service/store/sqlite_database.h"
#include "support/rig.h"

namespace gridgate::test {

static std::vector<Job> jobsIn(Store& store) {
    std::vector<Job> jobs;
    for (const JobPtr& job : store.jobsAt(store.search({}, JobOrder::Arrival, 0, 1000))) jobs.push_back(*job);
    std::ranges::sort(jobs, {}, &Job::id);
    return jobs;
}

TEST(aNewerStoreIsRefusedUntouched) {
    const TestSystem system;
    const Path file = system.folder / "state.db";
    SqliteDatabase(file).script("CREATE TABLE future (x); PRAGMA user_version = 999");
    const std::string before = readFile(file);
    CHECK_FAILS(Store(file, "local"), Unavailable, "format version 999");
    CHECK(readFile(file) == before);
}

TEST(aStoreThatCannotBeOpenedGivesTheCause) {
    const TestSystem system;
    CHECK_FAILS(SqliteDatabase(system.folder / "gone/state.db"), Unavailable, "state.db: No such file or directory");
}

// Every member that was stored must still be read.
template <class T>
static void checkReadWhole(const Strings& stored, const std::vector<T>& loaded) {
    CHECK_EQUAL(loaded.size(), stored.size());
    for (size_t i = 0; i < stored.size(); ++i) {
        Json merged = toJson(loaded[i]);
        merged.merge_patch(Json::parse(stored[i]));
        CHECK_EQUAL(merged.dump(), toJson(loaded[i]).dump());
    }
}

static Path storeOfVersion(int version, const Path& file) {
    SqliteDatabase(file).script(
        readFile(fmt::format(GRIDGATE_SOURCE_DIR "/tests/unit/service/states/version-{}.sql", version)));
    return file;
}

TEST(theJobsAndReservationsOfEachVersionOpenWhole) {
    for (const auto& [version, backend] : {std::pair(1, "local"), std::pair(2, "slurm")}) {
        const TestSystem system;
        SqliteDatabase original(storeOfVersion(version, system.folder / "state.db"));
        const Strings jobs = original.run("SELECT record FROM jobs ORDER BY id");
        const Strings reservations = original.run("SELECT record FROM reservations");
        CHECK(jobs.size() == 4 && reservations.size() == 1);

        const std::shared_ptr<Store> store = openStore(original.name(), backend);
        checkReadWhole(jobs, jobsIn(*store));
        checkReadWhole(reservations, store->loadReservations());
        std::set<int64_t> revisions;
        for (const Job& job : jobsIn(*store)) {
            CHECK_EQUAL(jsdl::read(xml::parse(store->jobDocument(job.id))).name, job.name);
            CHECK(job.revision > 0 && revisions.insert(job.revision).second);
        }
    }
}

TEST(theRemovalsOutsideJobsAndLeasesOfVersion2OpenWhole) {
    const TestSystem system;
    SqliteDatabase original(storeOfVersion(2, system.folder / "state.db"));
    const Strings removals = original.run("SELECT record FROM removals");
    const Strings outside = original.run("SELECT record FROM outside_jobs");
    CHECK(!removals.empty() && !outside.empty());

    const std::shared_ptr<Store> store = openStore(original.name(), "slurm");
    checkReadWhole(removals, store->removalsAfter(store->removalsKnownAfter(), 100, Caller::theService()));
    checkReadWhole(outside, store->loadOutsideJobs());
    const std::vector<Lease> leases = store->loadLeases();
    CHECK(leases.size() == 1 && leases[0].account == "gridgate-pool1" && leases[0].identity == "user:guest");
    CHECK(leases[0].lastUsed > at("2025-01-01T00:00:00Z"));  // so an upgrade lets none expire
}

TEST(theSweepsStagingAndCredentialsOfVersion3OpenWhole) {
    Rig rig;
    SqliteDatabase original(storeOfVersion(3, rig.system.folder / "old.db"));
    const std::shared_ptr<Store> store = openStore(original.name(), "local");
    checkReadWhole(original.run("SELECT record FROM jobs ORDER BY id"), jobsIn(*store));
    JobDocuments documents(*store, rig.settings);
    Strings found;
    for (const Job& job : jobsIn(*store)) {
        if (job.isMember()) found.push_back(documents.requestOf(job).program.arguments.at(0).text);
        if (job.staging) found.push_back(documents.requestOf(job).staging.at(0).target.value().url);
    }
    CHECK_EQUAL(found, {"1", "2", "ftp://ann:xxxx@data.invalid/ended", "ftp://ann:word@data.invalid/sending"});
    CHECK(!contains(join(original.run("SELECT xml FROM credentials"), ""), "word"));
}

TEST(theCasesClosuresMessagesAndUsageOfVersion4OpenWhole) {
    const TestSystem system;
    SqliteDatabase original(storeOfVersion(4, system.folder / "state.db"));
    const std::shared_ptr<Store> store = openStore(original.name(), "slurm");
    const Time later = at("2031-01-01T00:00:00Z");
    checkReadWhole(original.run("SELECT record FROM jobs ORDER BY id"), jobsIn(*store));
    checkReadWhole(original.run("SELECT record FROM cases"), std::vector{store->loadIncidents().begin()->second});
    checkReadWhole(original.run("SELECT record FROM closures"), std::vector{store->loadDrainedHosts().begin()->second});
    checkReadWhole(original.run("SELECT record FROM messages"), store->dueMessages(later));
    checkReadWhole(original.run("SELECT record FROM usage"), store->usage({}, Caller::theService()).records);
    store->closeDueBatches(later, later, later);
    CHECK_EQUAL(store->dueMessages(later).at(1).cause, "Running");
}

TEST(aJobThatWasSubmittedBeforeVersion5MayHaveATwin) {
    const TestSystem system;
    const std::shared_ptr<Store> store = openStore(storeOfVersion(4, system.folder / "state.db"), "slurm");
    std::multiset<int64_t> copies;
    for (const Job& job : jobsIn(*store)) {
        if (!job.isEnded()) copies.insert(job.copies);
    }
    CHECK(copies == std::multiset<int64_t>{2, 2, 2});
}

TEST(theDeferralsMarksAndLeftoversOfVersion5OpenWhole) {
    Rig rig;
    SqliteDatabase original(storeOfVersion(5, rig.system.folder / "old.db"));
    const std::shared_ptr<Store> store = openStore(original.name(), "local");
    checkReadWhole(original.run("SELECT record FROM jobs ORDER BY id"), jobsIn(*store));
    checkReadWhole(original.run("SELECT record FROM leftovers"), store->loadLeftovers());

    Job waiting = jobsIn(*store).back();
    Deferrals deferrals(rig.settings, rig.system, *store);
    CHECK(deferrals.noteFailure(waiting, {Verdict::TryAgain, "still failing", Scope::Account}) == Seconds(7));

    waiting.account = rig.system.account().name;
    rig.settings.jobsDir = JobPaths{waiting.folder}.jobsDir();
    Service service(rig.settings, rig.system, rig.backend, *store, rig.authenticator);
    CHECK_FAILS(service.folders.confirm(waiting), Unavailable, "does not seem to be mounted");
}

TEST(theLabelsBatchesDeletionsAndTombstonesOfVersion6OpenWhole) {
    Rig rig;
    SqliteDatabase original(storeOfVersion(6, rig.system.folder / "old.db"));
    const std::shared_ptr<Store> store = openStore(original.name(), "local");
    checkReadWhole(original.run("SELECT record FROM jobs ORDER BY id"), jobsIn(*store));
    checkReadWhole(original.run("SELECT record FROM tombstones"), store->loadTombstones());

    JobTable jobs(*store, rig.system, rig.settings);
    const std::vector<JobPtr> left = jobs.findByKey("account:ann", "k");
    CHECK(left.size() == 1 && left[0]->isDeleting && left[0]->batchPlace() == BatchPlace{1, 2});
    CHECK_EQUAL(left[0]->labels, {{"run", "7"}});
    CHECK_EQUAL(jobs.tombstones().accountOf(store->loadTombstones().at(0).id).value(), "ann");
}

TEST(theVosBansLeasesAndSealedCredentialsOfVersion7OpenWhole) {
    const TestSystem system;
    SqliteDatabase original(storeOfVersion(7, system.folder / "state.db"));
    const std::shared_ptr<Store> store = openStore(original.name(), "local", Sealer(std::string(32, 'a'), "key"));
    checkReadWhole(original.run("SELECT record FROM jobs ORDER BY id"), jobsIn(*store));
    checkReadWhole(original.run("SELECT record FROM bans"), store->loadBans());
    checkReadWhole(original.run("SELECT record FROM usage"), store->usage({}, Caller::theService()).records);
    CHECK(store->unpublishedUsage(10).empty());
    CHECK_EQUAL(store->draining().vos, {"locals"});
    CHECK_EQUAL(store->loadLeases().at(0).identity, "/O=Grid/CN=Guest");
    CHECK_CONTAINS(join(original.run("SELECT id FROM delegations"), ""), store->loadDelegations().begin()->first);
    CHECK_CONTAINS(store->loadDelegations().begin()->second, "delegated-token");

    const Job waiting = jobsIn(*store).back();
    CHECK_EQUAL(waiting.vo(), "locals");
    const Settings settings;
    CHECK_EQUAL(JobDocuments(*store, settings).requestOf(waiting).staging.at(1).source.value().token, "staging-token");
}

TEST(theShelvesAndArraysOfVersion8OpenWhole) {
    Rig rig;
    SqliteDatabase original(storeOfVersion(8, rig.system.folder / "old.db"));
    const std::shared_ptr<Store> store = openStore(original.name(), "slurm");
    checkReadWhole(original.run("SELECT record FROM jobs ORDER BY id"), jobsIn(*store));
    checkReadWhole(original.run("SELECT record FROM arrays"), store->loadArrays());
    CHECK_EQUAL(store->loadArrays().at(0).jobs.size(), 4);
    for (const Job& job : jobsIn(*store))
        CHECK_EQUAL(original.run("SELECT shelf FROM jobs WHERE id = ?", {job.id}), {std::to_string(shelfOf(job))});
    CHECK_EQUAL(store->search({.labels = {{"run", "7"}}}, JobOrder::Arrival, 0, 10).size(), 1);
}

TEST(theHistoryAndTicketsOfVersion9OpenWhole) {
    const TestSystem system;
    SqliteDatabase original(storeOfVersion(9, system.folder / "state.db"));
    const std::shared_ptr<Store> store = openStore(original.name(), "local");
    checkReadWhole(original.run("SELECT record FROM history"), store->loadHistory());
    CHECK_EQUAL(store->loadHistory().at(0).succeeded, 1);
    CHECK(store->findTicket(original.run("SELECT id FROM tickets").at(0), {}).has_value());
}

TEST(jobsFromBeforeVersion8AreFoundByTheirIndexes) {
    const TestSystem system;
    const std::shared_ptr<Store> store = openStore(storeOfVersion(6, system.folder / "state.db"), "local");
    CHECK_EQUAL(store->search({.labels = {{"run", "7"}}}, JobOrder::Change, 0, 10).size(), 1);
    for (const Job& job : jobsIn(*store))
        CHECK(!store->search({.owner = job.owner, .names = {job.id}}, JobOrder::Change, 0, 10).empty());
}

TEST(jobsThatEndedBeforeVersion4GetTheirUsageRecordsBeforeTheyAreRemoved) {
    Rig rig;
    SqliteDatabase original(storeOfVersion(2, rig.system.folder / "old.db"));
    const size_t ended = original.run("SELECT id FROM jobs WHERE record ->> 'SubState' = 'Ended'").size();
    const std::shared_ptr<Store> store = openStore(original.name(), "slurm");
    rig.settings.retention = kLongestDuration;
    Service service(rig.settings, rig.system, rig.backend, *store, rig.authenticator);
    for (int step = 0; step < 2; ++step) service.retention.task().runNow();
    CHECK(ended > 0 && store->usage({}, Caller::theService()).records.size() == ended);
}

TEST(unfinishedJobsTieAStoreToItsBackend) {
    Rig rig;
    const std::string id = rig.accept();
    const auto reopenAs = [&](const std::string& backend) {
        rig.service.reset();
        rig.store.reset();
        return openStore(rig.system.folder / "state.db", backend);
    };
    CHECK_FAILS(reopenAs("other"), Invalid, "unfinished jobs of the scripted backend");
    rig.restart();
    rig.service->control.cancel({id}, "");
    CHECK_EQUAL(jobsIn(*reopenAs("other")).size(), 1);
}

TEST(aFailingStoreAcknowledgesNothingAndRecovers) {
    Rig rig;
    rig.settings.limits.maxUnfinished = 1;
    const Saboteur saboteur(rig.system.folder / "state.db");
    saboteur.refuse("INSERT ON documents");
    CHECK_FAILS(rig.accept(), Unavailable, "disk is full");
    CHECK(rig.service->jobs.size() == 0 && jobsIn(*rig.store).empty());
    saboteur.allow("INSERT ON documents");
    CHECK_EQUAL(rig.job(rig.accept()).subState, SubState::Accepted);
}

TEST(concurrentCallersAreAllStoredAndCannotPassTheLimitTogether) {
    Rig rig;
    rig.settings.limits.maxUnfinished = 20;
    std::atomic<int> refused = 0;
    const auto submit = [&] {
        try {
            rig.accept();
        } catch (const Error&) {
            ++refused;
        }
    };
    std::vector<std::jthread> callers(32);
    for (std::jthread& caller : callers) caller = std::jthread(submit);
    callers.clear();
    CHECK_EQUAL(jobsIn(*rig.store).size(), 20);
    CHECK_EQUAL(refused.load(), 12);
}

TEST(workThatFailsDoesNotSpoilItsGroup) {
    Rig rig;
    Saboteur(rig.system.folder / "state.db").refuse("INSERT ON jobs", "NEW.owner = 'bob'");
    std::atomic<int> refused = 0;
    std::vector<std::jthread> callers;
    callers.reserve(32);
    for (int i = 0; i < 32; ++i) {
        callers.emplace_back([&, i] {
            try {
                rig.accept(i % 4 == 0 ? "bob" : "ann");
            } catch (const Error&) {
                ++refused;
            }
        });
    }
    callers.clear();
    CHECK(jobsIn(*rig.store).size() == 24 && refused == 8);
}

TEST(eachKindOfSearchFindsItsJobInEachOrder) {
    Rig rig;
    const Job job = rig.job(rig.submitted());
    rig.system.advance(Seconds(100));
    rig.accept("bob");
    const std::vector<JobSearch> searches = {{.owner = "ann"},
                                             {.names = {job.id}},
                                             {.names = {job.nativeId, std::string("\0\xff", 2)}},
                                             {.idPrefixes = {job.id.substr(0, 12)}},
                                             {.accepted = Interval{Time::min(), job.accepted}},
                                             {.ownersOrAccounts = {"ann"}},
                                             {.withDormant = false}};
    for (const JobSearch& search : searches) {
        for (const JobOrder order : {JobOrder::Arrival, JobOrder::Change}) {
            const std::vector<JobPlace> found = rig.store->search(search, order, 0, 10);
            CHECK(found.size() == 1 && found[0].sequence == job.sequence);
        }
        for (const int64_t most : {1, 10})
            CHECK_EQUAL(rig.store->search(search, JobOrder::Newest, INT64_MAX, most).at(0).sequence, job.sequence);
    }
    CHECK(!rig.service->jobs.find(std::string("\0\xff", 2)));
}

TEST(eachChangeOfStateIsInTheJobsLogOfEvents) {
    Rig rig;
    rig.submitted();
    CHECK_EQUAL(Saboteur(rig.system.folder / "state.db").database->run("SELECT text FROM events ORDER BY rowid"),
                {"Accepted for ann", "Submitting", "Queued (job 1)"});
}

}  // namespace gridgate::test
