#include "service/store/store.h"

#include <fcntl.h>
#include <unistd.h>

#include "model/error.h"
#include "model/json.h"
#include "service/store/copying.h"
#include "service/store/decoding.h"
#include "service/store/lead.h"
#include "service/store/schema.h"
#include "system/descriptor.h"

namespace gridgate {
namespace {

std::string readValue(Database& database, std::string_view name) {
    return join(database.run("SELECT value FROM service WHERE name = ?", {name}), "");
}

void checkBackend(Database& database, const std::string& backend) {
    const std::string previous = readValue(database, "backend");
    const char* unfinished = database.dialect() == SqlDialect::Sqlite  // which may be of any format
                                 ? "SELECT id FROM jobs WHERE record ->> 'SubState' != 'Ended' LIMIT 1"
                                 : "SELECT id FROM jobs WHERE ended = 0 LIMIT 1";
    if (previous == backend || database.run(unfinished).empty()) return;
    fail(ErrorKind::Invalid, "{} has unfinished jobs of the {} backend; let them end, or use another {}",
         database.name(), previous, database.dialect() == SqlDialect::Sqlite ? "state_dir" : "database");
}

}  // namespace

Store::Store(const Path& file, const std::string& backend, const std::optional<Sealer>& sealer)
    : writer_(openStoreFile(file)),
      sealer_(sealer ? *sealer : Sealer::withOwnKey(file.parent_path() / kCredentialKeyFile)),
      reader_(std::make_shared<SqliteDatabase>(file)),
      searcher_(std::make_shared<SqliteDatabase>(file)) {
    open(backend);
}

Store::Store(const Lead& lead, const std::string& backend, Sealer sealer)
    : lead_(&lead),
      writer_(lead.writer()),
      sealer_(std::move(sealer)),
      reader_(lead.newReader()),
      searcher_(lead.newReader()) {
    migratePostgres(*writer_);
    open(backend);
}

void Store::open(const std::string& backend) {
    checkBackend(*writer_, backend);
    id_ = value("id");
    if (value("backend") != backend) setValue("backend", backend);
    sealOldCredentials();
    fillJobColumns();
    for (const std::string& first : read("SELECT first FROM arrivals")) dropArrival(parseNumber(first).value());
}

// Before format 7 they were stored as plain XML.
void Store::sealOldCredentials() {
    const Strings ids = read("SELECT job FROM credentials WHERE xml LIKE '<%'");
    if (ids.empty()) return;
    write([&] {
        for (const std::string& id : ids) {
            const std::string plain = writer_->run("SELECT xml FROM credentials WHERE job = ?", {id}).at(0);
            writer_->execute("UPDATE credentials SET xml = ? WHERE job = ?", {sealer_.seal(plain, id), id});
        }
    });
}

void Store::check(Database& database, const std::string& backend) {
    if (checkFormat(database) == 0) return;
    checkBackend(database, backend);
    database.scan("SELECT record FROM jobs",
                  [&](const Database::Row& row) { decode<Job>(row.text(0), database.name()); });
    decodeAll<Reservation>(database.run("SELECT record FROM reservations"), database.name());
}

void Store::checkKey(Database& database, const Sealer& sealer) {
    constexpr int64_t kFirstEncryptedFormat = 7;
    if (checkFormat(database) < kFirstEncryptedFormat) return;
    database.scan(
        "SELECT id, sealed FROM delegations UNION ALL SELECT job, xml FROM credentials WHERE xml NOT LIKE '<%'",
        [&](const Database::Row& row) { sealer.open(row.text(1), row.text(0)); });
}

std::string Store::valueIn(Database& database, std::string_view name) {
    return checkFormat(database) == 0 ? "" : readValue(database, name);
}

bool Store::isCutOff() const {
    return lead_ != nullptr && !lead_->isHeld();
}

// An earlier leader may have handed out numbers that it never stored, and its clock may have been ahead of this one.
int64_t Store::beginRevisions(int64_t least) {
    constexpr int64_t kMostUnstored = 1'000'000'000;
    if (lead_ == nullptr) return least;
    const int64_t first = std::max(least, parseNumber(value("first_revision")).value_or(0)) + kMostUnstored;
    setValue("first_revision", std::to_string(first));
    return first;
}

void Store::putRecord(std::string_view table, std::string_view keyColumn, std::string_view key,
                      std::string_view record) {
    const std::string sql = fmt::format(
        "INSERT INTO {} VALUES (?, ?) ON CONFLICT ({}) DO UPDATE SET record = excluded.record", table, keyColumn);
    writer_->execute(sql.c_str(), {key, record});
}

Strings Store::read(const char* sql, Database::Parameters parameters) {
    const Lock lock(readerMutex_);
    return reader_->run(sql, parameters);
}

std::vector<Leftover> Store::loadLeftovers() {
    return decodeAll<Leftover>(read("SELECT record FROM leftovers"), name());
}

void Store::saveLeftovers(const std::vector<Leftover>& come, const Strings& goneFolders) {
    write([&] {
        for (const Leftover& each : come) putRecord("leftovers", "folder", each.folder, toJson(each).dump());
        for (const std::string& folder : goneFolders)
            writer_->execute("DELETE FROM leftovers WHERE folder = ?", {folder});
    });
}

std::vector<MergedArray> Store::loadArrays() {
    return decodeAll<MergedArray>(read("SELECT record FROM arrays"), name());
}

void Store::saveArray(const MergedArray& array) {
    const std::string record = jsonTextOf(array);
    write([&] { writer_->execute("INSERT INTO arrays VALUES (?, ?)", {array.id, record}); });
}

void Store::replaceArray(const Tombstone& tombstone) {
    write([&] {
        writer_->execute("DELETE FROM arrays WHERE id = ?", {tombstone.id});
        putRecord("tombstones", "id", tombstone.id, jsonTextOf(tombstone));
    });
}

void Store::scrubLog() {
    if (!logHasCredentials_.exchange(false)) return;
    commits_.betweenCommits([&] {
        if (!writer_->emptyLog()) logHasCredentials_ = true;
    });
}

void Store::insertRemoval(const Removal& removal, Time now) {
    writer_->execute("INSERT INTO removals VALUES (?, ?, ?)",
                     {removal.revision, formatTime(now), toJson(removal).dump()});
}

std::vector<Tombstone> Store::loadTombstones() {
    return decodeAll<Tombstone>(read("SELECT record FROM tombstones"), name());
}

void Store::dropTombstones(const Strings& ids) {
    write([&] {
        for (const std::string& id : ids) writer_->execute("DELETE FROM tombstones WHERE id = ?", {id});
    });
}

std::vector<Removal> Store::loadOutsideJobs() {
    return decodeAll<Removal>(read("SELECT record FROM outside_jobs"), name());
}

void Store::saveOutsideJobs(const std::vector<Removal>& come, const std::vector<Removal>& gone, Time now) {
    write([&] {
        for (const Removal& each : come) putRecord("outside_jobs", "id", each.job.jobId, toJson(each).dump());
        for (const Removal& each : gone) {
            writer_->execute("DELETE FROM outside_jobs WHERE id = ?", {each.job.jobId});
            insertRemoval(each, now);
        }
    });
}

// A removal's Owner is an identity, or for an outside job an account. It is safe to match it against both of the
// viewer's names, because no identity has the form of an account's name.
std::vector<Removal> Store::removalsAfter(int64_t revision, int64_t most, const Caller& viewer) {
    const std::string sql = fmt::format(
        "SELECT record FROM removals WHERE revision > ? AND (? = 1 OR {} ->> 'Owner' IN (?, ?)) "
        "ORDER BY revision LIMIT ?",
        writer_->dialect() == SqlDialect::Sqlite ? "record" : "record::json");
    return decodeAll<Removal>(
        read(sql.c_str(), {revision, int64_t{viewer.seesAll()}, viewer.identity, viewer.account, most}), name());
}

int64_t Store::lastRemoval() {
    return parseNumber(read("SELECT max(revision) FROM removals").at(0)).value_or(0);
}

int64_t Store::lastRemovalBefore(Time time) {
    // From the oldest on, since asking for the latest of the old ones would read all that are kept.
    // One statement, so that a removal which is written meanwhile cannot pass for an old one.
    const Strings last = read(
        "SELECT max(revision) FROM removals "
        "WHERE revision < coalesce((SELECT min(revision) FROM removals WHERE time >= ?), ?)",
        {formatTime(time), INT64_MAX});
    return parseNumber(last.at(0)).value_or(0);
}

void Store::forgetRemovalsUpTo(int64_t revision) {
    write([&] {
        writer_->execute("DELETE FROM removals WHERE revision <= ?", {revision});
        putValue("removals_known_after", std::to_string(revision));
    });
}

std::vector<Reservation> Store::loadReservations() {
    return decodeAll<Reservation>(read("SELECT record FROM reservations"), name());
}

void Store::saveReservation(const Reservation& reservation) {
    const std::string record = toJson(reservation).dump();
    write([&] { putRecord("reservations", "tag", reservation.tag, record); });
}

void Store::removeReservation(const std::string& tag) {
    write([&] { writer_->execute("DELETE FROM reservations WHERE tag = ?", {tag}); });
}

Draining Store::draining() {
    const std::string parts = value("draining");
    Draining draining = parts.empty() ? Draining{} : decode<Draining>(parts, name());
    draining.isAccepting = value("accepting") != "false";
    return draining;
}

void Store::saveDraining(const Draining& draining) {
    write([&] {
        putValue("accepting", draining.isAccepting ? "true" : "false");
        putValue("draining", toJson(draining).dump());
    });
}

Descriptor Store::backUp(const Path& folder) const {
    static Mutex oneAtATime;  // they have one name, so that a crash leaves at most one behind
    const Lock lock(oneAtATime);
    const Path file = folder / (std::string(kStoreFile) + ".backup");
    std::filesystem::remove(file);
    try {
        if (lead_ != nullptr) {
            copyToFile(*lead_->newReader(), file);
        } else {
            if (!Descriptor(::open(file.c_str(), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)))
                failWithErrno("make", file.native());
            SqliteDatabase(name()).run("VACUUM INTO ?", {file.native()});
        }
    } catch (const Error&) {
        std::filesystem::remove(file);
        throw;
    }
    Descriptor copy(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
    if (!copy) failWithErrno("read", file.native());
    std::filesystem::remove(file);
    return copy;
}

std::string Store::value(std::string_view name) {
    const Lock lock(readerMutex_);
    return readValue(*reader_, name);
}

void Store::setValue(std::string_view name, std::string_view value) {
    write([&] { putValue(name, value); });
}

void Store::putValue(std::string_view name, std::string_view value) {
    writer_->execute("INSERT INTO service VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value",
                     {name, value});
}

bool Store::isWorking() {
    if (isCutOff()) return false;
    try {
        if (commits_.hasFailed()) setValue("probe", "");
        return true;
    } catch (const Error&) {
        return false;
    }
}

}  // namespace gridgate
