// The store's tables in SQLite.
#include <fcntl.h>

#include "model/error.h"
#include "model/size.h"
#include "service/store/schema.h"
#include "system/descriptor.h"

namespace gridgate {
namespace {

// Step n leads to version n + 1. A step that has been released never changes.
constexpr const char* kMigrations[] = {
    R"sql(
CREATE TABLE jobs (id TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE documents (job TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, xml TEXT NOT NULL);
CREATE TABLE events (job TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE, time TEXT NOT NULL, text TEXT NOT NULL);
CREATE INDEX events_by_job ON events (job);
CREATE TABLE reservations (tag TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE service (name TEXT PRIMARY KEY, value TEXT NOT NULL);
)sql",
    R"sql(
UPDATE jobs SET record = json_set(record, '$.Revision', record ->> 'Sequence');
INSERT INTO service VALUES ('id', lower(hex(randomblob(4))));
CREATE TABLE removals (revision INTEGER PRIMARY KEY, time TEXT NOT NULL, record TEXT NOT NULL);
CREATE TABLE outside_jobs (id TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE leases (account TEXT PRIMARY KEY, identity TEXT NOT NULL);
)sql",
    R"sql(
CREATE TABLE credentials (job TEXT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, xml TEXT NOT NULL);
)sql",
    R"sql(
CREATE TABLE cases (key TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE usage (ended TEXT NOT NULL, job TEXT NOT NULL, owner TEXT NOT NULL, record TEXT NOT NULL);
CREATE UNIQUE INDEX usage_by_end ON usage (ended, job);
CREATE INDEX usage_by_owner ON usage (owner, ended, job);
CREATE TABLE closures (host TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE notices (gathering TEXT NOT NULL, subject TEXT NOT NULL, batch TEXT NOT NULL, time TEXT NOT NULL,
                      record TEXT NOT NULL, UNIQUE (gathering, subject));
CREATE INDEX notices_by_gathering ON notices (gathering, time, batch);
CREATE TABLE messages (id TEXT PRIMARY KEY, address TEXT NOT NULL, due TEXT NOT NULL,
                       failure TEXT NOT NULL, record TEXT NOT NULL);
)sql",
    R"sql(
UPDATE jobs SET record = json_set(record, '$.Copies', 2) WHERE record ->> 'Attempted' AND record ->> 'SubState' != 'Ended';
CREATE TABLE leftovers (folder TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
)sql",
    R"sql(
CREATE TABLE tombstones (id TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
)sql",
    R"sql(
ALTER TABLE leases ADD COLUMN used TEXT NOT NULL DEFAULT '';
UPDATE leases SET used = strftime('%Y-%m-%dT%H:%M:%SZ');
ALTER TABLE usage ADD COLUMN published INTEGER NOT NULL DEFAULT 0;
CREATE INDEX usage_to_publish ON usage (ended, job) WHERE NOT published;
CREATE TABLE bans (name TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE delegations (id TEXT PRIMARY KEY, sealed TEXT NOT NULL);
)sql",
    // Store::fillJobColumns() completes this step.
    R"sql(
CREATE TABLE new_jobs (sequence INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, revision INTEGER NOT NULL DEFAULT 0,
                       ended INTEGER NOT NULL DEFAULT 0, shelf INTEGER, owner TEXT, account TEXT, key TEXT, name TEXT,
                       native TEXT, accepted INTEGER, removable INTEGER, rerun_of TEXT, first_run TEXT,
                       is_old INTEGER, record TEXT NOT NULL);
CREATE TABLE new_documents (job TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE, xml TEXT NOT NULL);
CREATE TABLE new_credentials (job TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE, xml TEXT NOT NULL);
CREATE TABLE new_events (job TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE, time TEXT NOT NULL,
                         text TEXT NOT NULL);
INSERT INTO new_jobs (sequence, id, record) SELECT record ->> 'Sequence', id, record FROM jobs;
INSERT INTO new_documents SELECT * FROM documents;
INSERT INTO new_credentials SELECT * FROM credentials;
INSERT INTO new_events SELECT * FROM events ORDER BY rowid;
DROP TABLE documents;
DROP TABLE credentials;
DROP TABLE events;
DROP TABLE jobs;
ALTER TABLE new_jobs RENAME TO jobs;
ALTER TABLE new_documents RENAME TO documents;
ALTER TABLE new_credentials RENAME TO credentials;
ALTER TABLE new_events RENAME TO events;
CREATE INDEX events_by_job ON events (job);
CREATE INDEX jobs_by_revision ON jobs (ended, revision);
CREATE INDEX jobs_by_owner ON jobs (owner, ended, revision);
CREATE INDEX jobs_by_shelf ON jobs (shelf);
CREATE INDEX jobs_by_account ON jobs (account);
CREATE INDEX jobs_by_acceptance ON jobs (accepted);
CREATE INDEX jobs_by_key ON jobs (owner, key) WHERE key != '';
CREATE INDEX jobs_by_name ON jobs (name) WHERE name != '';
CREATE INDEX jobs_by_native ON jobs (native) WHERE native != '';
CREATE INDEX jobs_by_rerun ON jobs (rerun_of) WHERE rerun_of != '';
CREATE INDEX jobs_by_first_run ON jobs (first_run) WHERE first_run != '';
CREATE INDEX jobs_to_remove ON jobs (removable) WHERE removable >= 0;
CREATE INDEX old_jobs ON jobs (is_old) WHERE is_old = 1;
CREATE TABLE labels (job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE, label TEXT NOT NULL,
                     PRIMARY KEY (job, label)) WITHOUT ROWID;
CREATE INDEX labels_by_text ON labels (label);
CREATE TABLE arrivals (first INTEGER PRIMARY KEY, last INTEGER NOT NULL);
CREATE TABLE arrays (id TEXT PRIMARY KEY, record TEXT NOT NULL);
)sql",
    R"sql(
CREATE TABLE history (time TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE tickets (id TEXT PRIMARY KEY, owner TEXT NOT NULL, expires INTEGER NOT NULL, sealed TEXT NOT NULL);
)sql",
};
static_assert(std::ssize(kMigrations) == kFormat);

const Path& madeIfMissing(const Path& file) {
    if (existsWhole(file)) return file;
    makeStoreFile(file, [](SqliteDatabase&) {});
    return file;
}

void migrate(SqliteDatabase& database) {
    constexpr uintmax_t kLargestCheckedAtEachStart = 128 * kMiB;
    const int64_t found = checkFormat(database);
    if (found < kFormat || std::filesystem::file_size(database.name()) <= kLargestCheckedAtEachStart)
        checkPages(database);
    if (database.run("PRAGMA journal_mode = WAL") != Strings{"wal"})
        fail(ErrorKind::Unavailable, "{} cannot have a write-ahead log; put state_dir on a local disk",
             database.name());
    database.script("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON");
    for (int64_t version = found; version < kFormat; ++version) {
        database.transaction(
            [&] { database.script(fmt::format("{} PRAGMA user_version = {}", kMigrations[version], version + 1)); });
    }
    // Only now, or a step that drops a table would delete by cascade, and one that builds an index would sort in
    // memory.
    database.script("PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY");
}

}  // namespace

int64_t checkFormat(Database& database) {
    const bool isFile = database.dialect() == SqlDialect::Sqlite;
    if (!isFile && database.run("SELECT to_regclass('format')").at(0).empty()) return 0;
    const int64_t found =
        parseNumber(database.run(isFile ? "PRAGMA user_version" : "SELECT version FROM format").at(0)).value();
    if (found > kFormat) {
        fail(ErrorKind::Unavailable, "{} has format version {}, but this gridgate knows only up to {}; use a newer one",
             database.name(), found, kFormat);
    }
    return found;
}

void checkPages(SqliteDatabase& database) {
    if (const std::string verdict = database.run("PRAGMA quick_check(1)").at(0); verdict != "ok")
        failAsDamaged(database.name(), oneLine(verdict));
}

// SQLite takes an empty file for a new database, which would forget every job without a word.
bool existsWhole(const Path& file) {
    if (!exists(file)) return false;
    constexpr uintmax_t kSmallestPage = 512;
    if (file_size(file) < kSmallestPage) failAsDamaged(file, "the file is empty, or cut short");
    return true;
}

// So a crash never leaves a store that looks emptied.
void makeStoreFile(const Path& file, const std::function<void(SqliteDatabase&)>& fill) {
    const Path draft = file.native() + ".new";
    for (const char* suffix : {"", "-journal", "-wal", "-shm"}) std::filesystem::remove(draft.native() + suffix);
    if (!Descriptor(::open(draft.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600))) failWithErrno("make", file.native());
    {
        SqliteDatabase database(draft);
        migrate(database);
        fill(database);
    }
    for (const char* suffix : {"-wal", "-shm"}) std::filesystem::remove(file.native() + suffix);
    std::filesystem::rename(draft, file);
}

std::shared_ptr<SqliteDatabase> openStoreFile(const Path& file) {
    const auto database = std::make_shared<SqliteDatabase>(madeIfMissing(file));
    migrate(*database);
    return database;
}

}  // namespace gridgate
