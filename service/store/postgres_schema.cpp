// The store's tables in PostgreSQL.
#include "model/error.h"
#include "service/store/schema.h"

namespace gridgate {
namespace {

constexpr int64_t kFirstFormat = 8;

// Step n leads to version kFirstFormat + n. A step that has been released never changes.
//
// Texts are compared byte by byte, as in SQLite. SQLite gives each row a `rowid` and puts it at the end of each index;
// here that is spelt out. An entry of an index may have only 2 KB, so none holds an address.
constexpr const char* kPostgresSteps[] = {
    R"sql(
CREATE DOMAIN word AS TEXT COLLATE "C";
CREATE TABLE format (version BIGINT NOT NULL);
INSERT INTO format VALUES (0);
CREATE TABLE secrets (name word PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE service (name word PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO service VALUES ('id', left(gen_random_uuid()::text, 8));

CREATE TABLE jobs (sequence BIGINT PRIMARY KEY, id word NOT NULL UNIQUE, revision BIGINT NOT NULL, ended BIGINT NOT NULL,
                   shelf BIGINT, owner word, account word, key word, name word, native word, accepted BIGINT,
                   removable BIGINT, rerun_of word, first_run word, is_old BIGINT, record TEXT NOT NULL);
CREATE INDEX jobs_by_revision ON jobs (ended, revision);
CREATE INDEX jobs_by_owner ON jobs (owner, ended, revision);
CREATE INDEX jobs_by_shelf ON jobs (shelf, sequence);
CREATE INDEX jobs_by_account ON jobs (account);
CREATE INDEX jobs_by_acceptance ON jobs (accepted);
CREATE INDEX jobs_by_key ON jobs (owner, key, sequence) WHERE key != '';
CREATE INDEX jobs_by_name ON jobs (name) WHERE name != '';
CREATE INDEX jobs_by_native ON jobs (native) WHERE native != '';
CREATE INDEX jobs_by_rerun ON jobs (rerun_of) WHERE rerun_of != '';
CREATE INDEX jobs_by_first_run ON jobs (first_run) WHERE first_run != '';
CREATE INDEX jobs_to_remove ON jobs (removable) WHERE removable >= 0;
CREATE INDEX old_jobs ON jobs (is_old) WHERE is_old = 1;
CREATE TABLE documents (job word PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE, xml TEXT NOT NULL);
CREATE TABLE credentials (job word PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE, xml TEXT NOT NULL);
CREATE TABLE events (job word NOT NULL REFERENCES jobs (id) ON DELETE CASCADE, time word NOT NULL, text TEXT NOT NULL,
                     rowid BIGSERIAL, PRIMARY KEY (job, rowid));
CREATE TABLE labels (job BIGINT NOT NULL REFERENCES jobs ON DELETE CASCADE, label word NOT NULL, PRIMARY KEY (job, label));
CREATE INDEX labels_by_text ON labels (label);
CREATE TABLE arrivals (first BIGINT PRIMARY KEY, last BIGINT NOT NULL);
CREATE TABLE arrays (id word PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE removals (revision BIGINT PRIMARY KEY, time word NOT NULL, record TEXT NOT NULL);
CREATE TABLE outside_jobs (id word PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE tombstones (id word PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE leftovers (folder word PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE reservations (tag word PRIMARY KEY, record TEXT NOT NULL);

CREATE TABLE usage (ended word NOT NULL, job word NOT NULL, owner word NOT NULL, record TEXT NOT NULL,
                    published BIGINT NOT NULL DEFAULT 0, PRIMARY KEY (ended, job));
CREATE INDEX usage_by_owner ON usage (owner, ended, job);
CREATE INDEX usage_to_publish ON usage (ended, job) WHERE published = 0;
CREATE TABLE cases (key word PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE closures (host word PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE notices (gathering word NOT NULL, subject word NOT NULL, batch word NOT NULL, time word NOT NULL,
                      record TEXT NOT NULL, rowid BIGSERIAL PRIMARY KEY);
CREATE INDEX notices_by_subject ON notices (subject);
CREATE TABLE messages (id word PRIMARY KEY, address word NOT NULL, due word NOT NULL, failure TEXT NOT NULL,
                       record TEXT NOT NULL, rowid BIGSERIAL UNIQUE);
CREATE TABLE leases (account word PRIMARY KEY, identity TEXT NOT NULL, used word NOT NULL);
CREATE TABLE bans (name word PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE delegations (id word PRIMARY KEY, sealed TEXT NOT NULL);
)sql",
    R"sql(
CREATE TABLE history (time word PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE tickets (id word PRIMARY KEY, owner word NOT NULL, expires BIGINT NOT NULL, sealed TEXT NOT NULL);
)sql",
};
static_assert(kFirstFormat + std::ssize(kPostgresSteps) - 1 == kFormat);

}  // namespace

void migratePostgres(Database& database) {
    for (int64_t version = std::max(checkFormat(database) + 1, kFirstFormat); version <= kFormat; ++version) {
        database.transaction([&] {
            database.script(
                fmt::format("{} UPDATE format SET version = {}", kPostgresSteps[version - kFirstFormat], version));
        });
    }
}

}  // namespace gridgate
