#include "service/store/store.h"

#include <fcntl.h>
#include <unistd.h>

#include "model/error.h"
#include "model/json.h"
#include "service/store/decoding.h"
#include "service/store/schema.h"
#include "system/descriptor.h"

namespace gridgate {
namespace {

// SQLite takes an empty file for a new database, which would forget every job without a word.
bool existsWhole(const Path& file) {
    if (!exists(file)) return false;
    constexpr uintmax_t kSmallestPage = 512;
    if (file_size(file) < kSmallestPage) failAsDamaged(file, "the file is empty, or cut short");
    return true;
}

// A new store gets its name only when it is complete, so a crash never leaves one that looks emptied.
const Path& madeIfMissing(const Path& file) {
    if (existsWhole(file)) return file;
    const Path draft = file.native() + ".new";
    for (const char* suffix : {"", "-journal", "-wal", "-shm"}) std::filesystem::remove(draft.native() + suffix);
    if (!Descriptor(::open(draft.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600))) failWithErrno("make", file.native());
    {
        Database database(draft);
        migrate(database);
    }
    for (const char* suffix : {"-wal", "-shm"}) std::filesystem::remove(file.native() + suffix);
    std::filesystem::rename(draft, file);
    return file;
}

void checkBackend(Database& database, const std::string& backend) {
    const std::string previous = join(database.run("SELECT value FROM service WHERE name = 'backend'"), "");
    if (previous == backend ||
        database.run("SELECT id FROM jobs WHERE record ->> 'SubState' != 'Ended' LIMIT 1").empty())
        return;
    fail(ErrorKind::Invalid, "{} has unfinished jobs of the {} backend; let them end, or use another state_dir",
         database.path(), previous);
}

}  // namespace

Store::Store(const Path& file, const std::string& backend, const std::optional<Sealer>& sealer)
    : writer_(madeIfMissing(file)),
      sealer_(sealer ? *sealer : Sealer::withOwnKey(file.parent_path() / kCredentialKeyFile)),
      reader_(file),
      searcher_(file) {
    migrate(writer_);
    checkBackend(writer_, backend);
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
            const std::string plain = writer_.run("SELECT xml FROM credentials WHERE job = ?", {id}).at(0);
            writer_.run("UPDATE credentials SET xml = ? WHERE job = ?", {sealer_.seal(plain, id), id});
        }
    });
}

bool Store::check(const Path& file, const std::string& backend) {
    if (!existsWhole(file)) return false;
    Database database(file);
    const int64_t format = checkFormat(database);
    checkPages(database);
    if (format == 0) return true;
    checkBackend(database, backend);
    database.forEachRow("SELECT record FROM jobs", {},
                        [&](const Database::Row& row) { decode<Job>(row.text(0), file); });
    decodeAll<Reservation>(database.run("SELECT record FROM reservations"), file);
    return true;
}

void Store::checkKey(const Path& file, const Sealer& sealer) {
    constexpr int64_t kFirstEncryptedFormat = 7;
    if (!existsWhole(file)) return;
    Database database(file);
    if (checkFormat(database) < kFirstEncryptedFormat) return;
    const Strings rows = database.run(
        "SELECT json_array(id, sealed) FROM delegations "
        "UNION ALL SELECT json_array(job, xml) FROM credentials WHERE xml NOT LIKE '<%'");
    for (const std::string& text : rows) {
        const Strings row = Json::parse(text);
        sealer.open(row.at(1), row.at(0));
    }
}

Strings Store::read(const char* sql, Database::Parameters parameters) {
    const Lock lock(readerMutex_);
    return reader_.run(sql, parameters);
}

std::vector<Leftover> Store::loadLeftovers() {
    return decodeAll<Leftover>(read("SELECT record FROM leftovers"), writer_.path());
}

void Store::saveLeftovers(const std::vector<Leftover>& come, const Strings& goneFolders) {
    write([&] {
        for (const Leftover& each : come)
            writer_.run("INSERT OR REPLACE INTO leftovers VALUES (?, ?)", {each.folder, toJson(each).dump()});
        for (const std::string& folder : goneFolders) writer_.run("DELETE FROM leftovers WHERE folder = ?", {folder});
    });
}

std::vector<MergedArray> Store::loadArrays() {
    return decodeAll<MergedArray>(read("SELECT record FROM arrays"), writer_.path());
}

void Store::saveArray(const MergedArray& array) {
    const std::string record = jsonTextOf(array);
    write([&] { writer_.run("INSERT INTO arrays VALUES (?, ?)", {array.id, record}); });
}

void Store::replaceArray(const Tombstone& tombstone) {
    write([&] {
        writer_.run("DELETE FROM arrays WHERE id = ?", {tombstone.id});
        writer_.run("INSERT OR REPLACE INTO tombstones VALUES (?, ?)", {tombstone.id, jsonTextOf(tombstone)});
    });
}

void Store::scrubLog() {
    if (!logHasCredentials_.exchange(false)) return;
    commits_.betweenCommits([&] {
        if (!writer_.emptyLog()) logHasCredentials_ = true;
    });
}

void Store::insertRemoval(const Removal& removal, Time now) {
    writer_.run("INSERT INTO removals VALUES (?, ?, ?)", {removal.revision, formatTime(now), toJson(removal).dump()});
}

std::vector<Tombstone> Store::loadTombstones() {
    return decodeAll<Tombstone>(read("SELECT record FROM tombstones"), writer_.path());
}

void Store::dropTombstones(const Strings& ids) {
    write([&] {
        for (const std::string& id : ids) writer_.run("DELETE FROM tombstones WHERE id = ?", {id});
    });
}

std::vector<Removal> Store::loadOutsideJobs() {
    return decodeAll<Removal>(read("SELECT record FROM outside_jobs"), writer_.path());
}

void Store::saveOutsideJobs(const std::vector<Removal>& come, const std::vector<Removal>& gone, Time now) {
    write([&] {
        for (const Removal& each : come)
            writer_.run("INSERT OR REPLACE INTO outside_jobs VALUES (?, ?)", {each.job.jobId, toJson(each).dump()});
        for (const Removal& each : gone) {
            writer_.run("DELETE FROM outside_jobs WHERE id = ?", {each.job.jobId});
            insertRemoval(each, now);
        }
    });
}

// A removal's Owner is an identity, or for an outside job an account. It is safe to match it against both of the
// viewer's names, because no identity has the form of an account's name.
std::vector<Removal> Store::removalsAfter(int64_t revision, int64_t most, const Caller& viewer) {
    return decodeAll<Removal>(
        read("SELECT record FROM removals WHERE revision > ? AND (? OR record ->> 'Owner' IN (?, ?)) "
             "ORDER BY revision LIMIT ?",
             {revision, int64_t{viewer.seesAll()}, viewer.identity, viewer.account, most}),
        writer_.path());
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
        writer_.run("DELETE FROM removals WHERE revision <= ?", {revision});
        writer_.run("INSERT OR REPLACE INTO service VALUES ('removals_known_after', ?)", {revision});
    });
}

std::vector<Reservation> Store::loadReservations() {
    return decodeAll<Reservation>(read("SELECT record FROM reservations"), writer_.path());
}

void Store::saveReservation(const Reservation& reservation) {
    const std::string record = toJson(reservation).dump();
    write([&] { writer_.run("INSERT OR REPLACE INTO reservations VALUES (?, ?)", {reservation.tag, record}); });
}

void Store::removeReservation(const std::string& tag) {
    write([&] { writer_.run("DELETE FROM reservations WHERE tag = ?", {tag}); });
}

Draining Store::draining() {
    const std::string parts = value("draining");
    Draining draining = parts.empty() ? Draining{} : decode<Draining>(parts, writer_.path());
    draining.isAccepting = value("accepting") != "false";
    return draining;
}

void Store::saveDraining(const Draining& draining) {
    write([&] {
        putValue("accepting", draining.isAccepting ? "true" : "false");
        putValue("draining", toJson(draining).dump());
    });
}

Descriptor Store::backUp() const {
    static Mutex oneAtATime;  // they have one name, so that a crash leaves at most one behind
    const Lock lock(oneAtATime);
    const std::string name = writer_.path() + ".backup";
    std::filesystem::remove(name);
    Descriptor copy(::open(name.c_str(), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!copy) failWithErrno("make", name);
    try {
        Database(writer_.path()).run("VACUUM INTO ?", {name});
    } catch (const Error&) {
        std::filesystem::remove(name);
        throw;
    }
    std::filesystem::remove(name);
    return copy;
}

std::string Store::value(std::string_view name) {
    const Strings values = read("SELECT value FROM service WHERE name = ?", {name});
    return values.empty() ? "" : values.front();
}

void Store::setValue(std::string_view name, std::string_view value) {
    write([&] { putValue(name, value); });
}

void Store::putValue(std::string_view name, std::string_view value) {
    writer_.run("INSERT OR REPLACE INTO service VALUES (?, ?)", {name, value});
}

bool Store::isWorking() {
    try {
        if (commits_.hasFailed()) setValue("probe", "");
        return true;
    } catch (const Error&) {
        return false;
    }
}

}  // namespace gridgate
