// What only a store on PostgreSQL has. The tests that need a server do nothing without GRIDGATE_TEST_DATABASE, which
// tests/system/failover/test_store.py sets.
#include "service/store/copying.h"
#include "service/store/schema.h"
#include "support/rig.h"

namespace gridgate::test {

static bool hasServer() {
    if (!isOnPostgres()) skip("there is no GRIDGATE_TEST_DATABASE");
    return isOnPostgres();
}

TEST(parametersAreNumberedAndIndexesAreNotNamed) {
    CHECK_EQUAL(forPostgres("SELECT ? FROM t INDEXED BY t_by_a WHERE a = ?"), "SELECT $1 FROM t WHERE a = $2");
    CHECK_EQUAL(forPostgres("SELECT ?2, ?1 FROM t NOT INDEXED LIMIT ?12"), "SELECT $2, $1 FROM t LIMIT $12");
    CHECK_EQUAL(forPostgres("SELECT 'it''s ? NOT INDEXED', ?"), "SELECT 'it''s ? NOT INDEXED', $1");
}

TEST(noNameOrComplaintHasThePassword) {
    CHECK_EQUAL(PostgresAddress("postgresql://ann:secret@db:5433/gate?password=secret").name(), "db:5433/gate");
    for (const char* url :
         {"postgresql://ann:se@cret@db/gate", "postgresql://ann:se/cret@db/gate", "host=db password=cret",
          "postgresql://ann:%cret@db/gate", "postgresql://ann:cret@[db/gate", "postgresql://ann:se?cret@db/gate?x=1"}) {
        try {
            CHECK(!contains(PostgresAddress(url).name(), "cret"));
        } catch (const Error& error) {
            CHECK(error.kind() == ErrorKind::Invalid && !contains(error.what(), "cret"));
        }
    }
}

TEST(thereIsOneLeaderAndAnOldOneCanStoreNothing) {
    if (!hasServer()) return;
    const TestSystem system;
    const Path file = system.folder / "state.db";
    const Sealer key(std::string(32, 'a'), "key");
    const std::unique_ptr<Lead> old = takeLead(file);
    Store oldStore(*old, "slurm", key);
    oldStore.setValue("by", "old");
    CHECK(!Lead(addressFor(file)).tryToTake());

    // As the server does when a leader has been silent: only the session that holds the lead is ended.
    Saboteur(file).database->run(
        "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE classid = x'67676c64'::int AND objid = "
        "current_schema()::regnamespace");
    const std::unique_ptr<Lead> next = takeLead(file);
    CHECK_FAILS(oldStore.setValue("by", "old again"), Unavailable, "is lost");
    CHECK(oldStore.isCutOff() && !oldStore.isWorking());
    CHECK_EQUAL(Store(*next, "slurm", key).value("by"), "old");
}

TEST(aCommitWhoseConnectionBreaksIsNotCalledAFailure) {
    if (!hasServer()) return;
    const TestSystem system;
    PostgresDatabase database(addressFor(system.folder), {});
    database.transaction([] {});
    CHECK_FAILS(database.transaction([&] { database.execute("SELECT 1 / 0"); }), Unavailable,
                "failed: division by zero");
    CHECK_FAILS(database.transaction([&] { database.execute("SELECT pg_terminate_backend(pg_backend_pid())"); }),
                Unavailable, "it is not known whether the change was stored");
}

TEST(revisionsRiseFromLeaderToLeaderWhateverTheirClocksSay) {
    if (!hasServer()) return;
    Rig rig;
    const int64_t handedOut = Revisions::Pending(rig.service->jobs.revisions()).next();
    rig.system.clock = at("2020-01-01T00:00:00Z");
    rig.restart();
    CHECK(rig.job(rig.accept()).revision > handedOut);
}

TEST(aNewerDatabaseIsRefused) {
    if (!hasServer()) return;
    const TestSystem system;
    const Path file = system.folder / "state.db";
    openStore(file, "slurm");
    Saboteur(file).database->script("UPDATE format SET version = 999");
    CHECK_FAILS(openStore(file, "slurm"), Unavailable, "format version 999");
}

static Strings rowsOf(const Path& file) {
    SqliteDatabase database(file);
    Strings rows;
    for (const std::string& table : database.run("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY 1")) {
        const Strings columns = database.run("SELECT 'quote(' || name || ')' FROM pragma_table_info(?)", {table});
        const bool isOrdered = isAmong(table, Strings{"events", "notices", "messages"});
        database.scan(
            fmt::format("SELECT {} FROM {} ORDER BY {}", join(columns, " || "), table, isOrdered ? "rowid" : "1"),
            [&](const Database::Row& row) { rows.push_back(table + std::string(row.text(0))); });
    }
    return rows;
}

TEST(theStateOfEachVersionIsCopiedThereAndBackWhole) {
    if (!hasServer()) return;
    for (int version = 1; version <= kFormat; ++version) {
        const TestSystem system;
        const Path file = system.folder / "state.db";
        const Path back = system.folder / "back.db";
        SqliteDatabase(file).script(
            readFile(fmt::format(GRIDGATE_SOURCE_DIR "/tests/unit/service/states/version-{}.sql", version)));
        const std::string backend = SqliteDatabase(file).run("SELECT value FROM service WHERE name = 'backend'").at(0);
        openStore(file, backend);
        const Saboteur server(file);
        copyToFile(*server.database, back);
        CHECK_EQUAL(rowsOf(back), rowsOf(file));
        CHECK_FAILS(copyToPostgres(file, *server.database, [] {}), Invalid, "is in use");
    }
}

TEST(theDatabaseOfVersion8OpensWhole) {
    if (!hasServer()) return;
    Rig rig;
    const Path file = rig.system.folder / "old.db";
    const Saboteur original(file);
    original.database->script(readFile(GRIDGATE_SOURCE_DIR "/tests/unit/service/states/postgres-8.sql"));
    const Strings ids = original.database->run("SELECT id FROM jobs");
    const std::shared_ptr<Store> store = openStore(file, "slurm");
    JobDocuments documents(*store, rig.settings);
    CHECK(ids.size() >= 4 && store->loadArrays().size() == 1 && store->loadHistory().empty());
    for (const JobPtr& job : store->jobsNamed(ids)) {
        CHECK_EQUAL(documents.requestOf(*job).name, job->name);
        CHECK(!store->eventsOf(job->id).empty());
    }
}

}  // namespace gridgate::test
