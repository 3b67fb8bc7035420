#include "support/stores.h"

#include "service/store/copying.h"
#include "service/store/schema.h"

namespace gridgate::test {
namespace {

const char* serverUrl() {
    return std::getenv("GRIDGATE_TEST_DATABASE");
}

std::string triggerFor(const std::string& event) {
    return "refuse_" + join(words(event), "_");
}

}  // namespace

bool isOnPostgres() {
    return serverUrl() != nullptr;
}

PostgresAddress addressFor(const Path& file) {
    const std::string schema = fmt::format("s{:x}", std::hash<std::string>()(file));
    PostgresDatabase(PostgresAddress(serverUrl()), {}).script("CREATE SCHEMA IF NOT EXISTS " + schema);
    return PostgresAddress(fmt::format("{}?options=-csearch_path%3D{}", serverUrl(), schema));
}

std::unique_ptr<Lead> takeLead(const Path& file) {
    auto lead = std::make_unique<Lead>(addressFor(file));
    for (int tries = 0; !lead->tryToTake(); ++tries) {
        if (tries == 1000) throw std::logic_error("another store is open on " + file.native());
        std::this_thread::sleep_for(Milliseconds(10));
    }
    return lead;
}

std::shared_ptr<Store> openStore(const Path& file, const std::string& backend, const std::optional<Sealer>& sealer) {
    if (!isOnPostgres()) return std::make_shared<Store>(file, backend, sealer);
    const std::shared_ptr<Lead> lead = takeLead(file);
    if (exists(file) && checkFormat(*lead->writer()) == 0) {
        const Store upgraded(file, backend, sealer);
        copyToPostgres(file, *lead->writer(), [] {});
    }
    const Sealer key = sealer ? *sealer : Sealer::withOwnKey(file.parent_path() / kCredentialKeyFile);
    return {new Store(*lead, backend, key), [lead](const Store* store) { delete store; }};
}

Saboteur::Saboteur(const Path& file) {
    if (!isOnPostgres()) {
        database = std::make_unique<SqliteDatabase>(file);
        return;
    }
    database = std::make_unique<PostgresDatabase>(addressFor(file), PostgresDatabase::Watch{});
    database->script(
        "CREATE OR REPLACE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'disk is full'; END $$");
}

void Saboteur::refuse(const std::string& event, const std::string& condition) const {
    database->script(
        fmt::format("CREATE TRIGGER {} BEFORE {} FOR EACH ROW WHEN ({}) {}", triggerFor(event), event, condition,
                    isOnPostgres() ? "EXECUTE FUNCTION fail()" : "BEGIN SELECT RAISE(ABORT, 'disk is full'); END"));
}

void Saboteur::allow(const std::string& event) const {
    database->script(
        fmt::format("DROP TRIGGER {}{}", triggerFor(event), isOnPostgres() ? " ON " + words(event).back() : ""));
}

}  // namespace gridgate::test
