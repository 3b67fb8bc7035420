// The service's state on disk, in one SQLite file or in a PostgreSQL database. docs/state.md describes the tables.
//
// A function that writes returns once its change is durable, and makes all of the change or none. Threads may share the
// store: writes go through a group commit, and reads use connections of their own. A failure is thrown as an
// Unavailable Error. After a write has failed nothing of it is stored, unless isCutOff() holds; then that is not known.
#pragma once

#include <span>

#include "model/administration.h"
#include "model/health.h"
#include "service/records/browsing.h"
#include "service/records/caller.h"
#include "service/records/incident.h"
#include "service/records/notice.h"
#include "service/records/removal.h"
#include "service/records/reservation.h"
#include "service/records/shelf.h"
#include "service/store/group_commit.h"
#include "service/store/job_search.h"
#include "service/store/sealer.h"
#include "system/mutex.h"

namespace gridgate {

class Lead;

constexpr const char* kStoreFile = "state.db";  // in state_dir

struct StoredDocument {
    std::string xml;
    std::string withCredentials{};  // if it has any; they are masked in `xml`
};

struct JobWrite {
    JobPtr job;
    std::string event;                         // for its log, if this change is worth a line
    const StoredDocument* document = nullptr;  // for a new job; a member shares its sweep's
    std::vector<Notice> notices{};
    Strings notes{};  // further lines for its log
};

// The folder of a job that has been removed, which could not be removed with it.
struct Leftover {
    std::string folder;
    std::string account;
    bool isSweep = false;
    Time since{};

    // `whole` is a single job or a sweep.
    static Leftover of(const Job& whole, Time now) { return {whole.folder, whole.account, whole.isSweep(), now}; }

    static void members(auto& self, auto&& visit) {
        visit("Folder", self.folder);
        visit("Account", self.account);
        visit("Sweep", self.isSweep);
        visit("Since", self.since);
    }
};

// An array job that carries single jobs.
struct MergedArray {
    std::string id{};
    std::string folder{};
    std::string account{};
    Strings jobs{};  // their ids, in the order of the tasks

    static void members(auto& self, auto&& visit) {
        visit("Id", self.id);
        visit("Folder", self.folder);
        visit("Account", self.account);
        visit("Jobs", self.jobs);
    }
};

class Store {
public:
    // Makes or upgrades the file. Refuses one that is emptied or damaged, or whose unfinished jobs belong to another
    // backend. Without a Sealer, the key for credentials is in kCredentialKeyFile beside it.
    Store(const Path& file, const std::string& backend, const std::optional<Sealer>& sealer = {});

    // The same in the database of a Lead that has been taken, and that outlives the store.
    Store(const Lead& lead, const std::string& backend, Sealer sealer);

    // Throws what opening the store and loading its jobs would, but changes nothing.
    static void check(Database& database, const std::string& backend);

    // Throws if there is a credential that was encrypted with another key.
    static void checkKey(Database& database, const Sealer& sealer);

    // As value(), from a database that no Store has opened.
    static std::string valueIn(Database& database, std::string_view name);

    // Finding jobs, in store_searches.cpp.

    // Up to `most` that come after that sequence number or revision, in that order.
    std::vector<JobPlace> search(const JobSearch& search, JobOrder order, int64_t after, int64_t most);

    // A job for each place or id, or null where there is none. `known` spares the decoding of a job that the caller
    // has.
    using Known = std::function<JobPtr(const std::string& id, int64_t revision)>;
    std::vector<JobPtr> jobsAt(std::span<const JobPlace> places, const Known& known = {});
    std::vector<JobPtr> jobsNamed(const Strings& ids);

    std::vector<JobPlace> jobsWithKey(const std::string& owner, const std::string& key);

    // The ids of up to `most`, by sequence number, from that one on.
    std::map<int64_t, std::string> idsOnShelf(int64_t shelf, int64_t from, int64_t most);

    // For each shelf that has any: the newest of its dormant jobs, or of that sweep's members, and their number.
    std::vector<JobsAlike> countDormant();
    std::vector<JobsAlike> countMembers(const Job& sweep, const std::vector<int64_t>& shelves);

    int64_t jobCount();
    JobPlace lastPlace();  // the highest of each number

    // The revision after which only that many jobs have ended.
    int64_t revisionBeforeEndings(int64_t count);

    // Gives a revision, at least that high, above any that an earlier leader may have handed out.
    int64_t beginRevisions(int64_t least);

    // Writing jobs, in store_jobs.cpp. Only JobTable does.

    // The JSDL, with its credentials until the job ends. Throws an UnknownActivity Error for a job that was removed.
    std::string jobDocument(const std::string& id);

    // With each job go its log line and its notices. A job that has ended gets its usage record, and loses its
    // credentials.
    void saveJobs(const std::vector<JobWrite>& writes, Time now);

    // The same for new jobs, whose sequence numbers follow each other. Many take several commits, so that other writers
    // do not wait. Until it returns, and after a failure until dropArrival() has succeeded, some of them may be found.
    // Opening the store drops what is left of an arrival that was not completed.
    void addJobs(const std::vector<JobWrite>& writes, Time now);
    void dropArrival(int64_t firstSequence);

    // Removes the jobs with their documents and logs, and records each removal and tombstone.
    void removeJobs(const std::vector<Removal>& removals, const std::vector<Tombstone>& tombstones, Time now);
    std::vector<Tombstone> loadTombstones();
    void dropTombstones(const Strings& ids);

    // The job's log. Of a very long one, only the start and the end.
    std::vector<LoggedEvent> eventsOf(const std::string& id);

    // Erased credentials linger in SQLite's write-ahead log until this is called. It is cheap if none were erased.
    void scrubLog();

    // Saving adds the leftovers that have come, and drops those whose folders have gone.
    std::vector<Leftover> loadLeftovers();
    void saveLeftovers(const std::vector<Leftover>& come, const Strings& goneFolders);

    std::vector<MergedArray> loadArrays();
    void saveArray(const MergedArray& array);
    void replaceArray(const Tombstone& tombstone);

    // Removals, for clients that follow changes.

    // Of a job that was submitted outside gridgate, only what its removal will need is kept.
    std::vector<Removal> loadOutsideJobs();
    void saveOutsideJobs(const std::vector<Removal>& come, const std::vector<Removal>& gone, Time now);

    // Up to `most` of those that the viewer may see, in order.
    std::vector<Removal> removalsAfter(int64_t revision, int64_t most, const Caller& viewer);

    // Each gives a revision, or 0 if there is no such removal.
    int64_t lastRemoval();
    int64_t lastRemovalBefore(Time time);

    // Removals up to this revision have been forgotten.
    int64_t removalsKnownAfter() { return parseNumber(value("removals_known_after")).value_or(0); }
    void forgetRemovalsUpTo(int64_t revision);

    // Reservations, by tag.

    std::vector<Reservation> loadReservations();
    void saveReservation(const Reservation& reservation);
    void removeReservation(const std::string& tag);

    // Queue health, in store_health.cpp. An incident and its alarms are stored together, so no alarm is lost or
    // doubled.

    Incidents loadIncidents();
    void saveIncidents(const std::vector<Incident>& incidents, const Strings& closed,
                       const std::vector<Notice>& notices, Time now);

    // Saving adds or replaces `hosts`, and drops those that have been reopened.
    DrainedHosts loadDrainedHosts();
    void saveDrainedHosts(const std::vector<DrainedHost>& hosts, const Strings& reopened);

    // The outbox, in store_messages.cpp. Notices for one address and cause gather in a batch, which becomes a message.

    // Makes messages of the batches that no notice has joined since `quietSince`, or that began by `begunBy`.
    void closeDueBatches(Time quietSince, Time begunBy, Time now);

    // For each address, the oldest message that is due.
    std::vector<OutgoingMessage> dueMessages(Time now);

    // After a failure. The other messages for the same address wait until `othersDue`.
    void postponeMessage(const OutgoingMessage& message, Time due, Time othersDue);

    void removeMessage(const std::string& id);
    int64_t undeliveredMessages();
    std::string lastDeliveryFailure();

    // Usage records, in store_usage.cpp. Nothing removes them.

    // These two are for jobs from before format 4, which have no demand and so get no record from saveJobs().
    bool hasUsage(const Job& job);
    void saveUsage(const std::vector<JobUsage>& records);

    // One page of the records that the viewer may see. Throws an Invalid Error for a bad cursor.
    UsagePage usage(const UsageQuery& query, const Caller& viewer);

    // For each identity and VO, of the records since that time that the viewer may see.
    std::vector<UsageTotal> usageTotals(Time since, const Caller& viewer);

    // The oldest that APEL has not been given. Marking them also sets some of the values below, in the same commit.
    std::vector<JobUsage> unpublishedUsage(int64_t most);
    void markPublished(const std::vector<JobUsage>& records, const std::map<std::string, std::string>& values);

    // People, in store_people.cpp.

    std::vector<Lease> loadLeases();
    void saveLeases(const std::vector<Lease>& leases);
    void removeLease(const std::string& account);

    // `name` is the ban's, in its comparable form.
    std::vector<Ban> loadBans();
    void saveBan(const std::string& name, const Ban& ban);
    void removeBan(const std::string& name);

    // Delegations are texts by id, which are stored encrypted. One that cannot be decrypted is logged, and has
    // no text.
    std::map<std::string, std::string> loadDelegations();
    void saveDelegation(const std::string& id, const std::string& text);
    void removeDelegation(const std::string& id);

    // The dashboard's, in store_browsing.cpp.

    std::vector<HistoryPoint> loadHistory();
    void saveHistory(const std::vector<HistoryPoint>& points, Time oldestKept);

    // See auth/tickets.h. Of several callers who remove one ticket, only one gets true.
    void saveTicket(const std::string& id, const std::string& owner, Time expires, const std::string& sealed, Time now);
    std::optional<std::string> findTicket(const std::string& id, Time now);
    bool removeTicket(const std::string& id);

    // The service itself.

    // Random, and fixed when the store is made, so that a cursor from another store is noticed.
    const std::string& id() const { return id_; }

    Draining draining();
    void saveDraining(const Draining& draining);

    // A whole copy of the store as it is now, as an SQLite file that has no name. It takes room in `folder`. No other
    // call waits for it.
    Descriptor backUp(const Path& folder) const;

    // Small things that outlast a restart, by name. One that was never set is empty.
    std::string value(std::string_view name);
    void setValue(std::string_view name, std::string_view value);

    // Whether SQLite has found the file to be corrupt. It waits for no lock.
    bool isDamaged() const { return reader_->isDamaged() || searcher_->isDamaged() || writer_->isDamaged(); }

    // Whether this gateway has lost the lead, after which every call fails. It waits for nothing.
    bool isCutOff() const;

    // Whether writes succeed. After a failure, it tries one to find out. It never throws.
    bool isWorking();

private:
    const std::string& name() const { return writer_->name(); }
    void open(const std::string& backend);
    void write(const GroupCommit::Work& work) { commits_.write(work); }
    Strings read(const char* sql, Database::Parameters parameters = {});

    // These run inside write().
    void putJob(const JobWrite& write, const std::string& record, const std::string& time, Time now);
    void insertJob(const Job& job, const std::string& record);
    void insertDocument(const std::string& id, const StoredDocument& document);
    void insertNotice(Notice notice, Time now);
    void insertUsage(const JobUsage& usage);
    void insertRemoval(const Removal& removal, Time now);
    void putRecord(std::string_view table, std::string_view keyColumn, std::string_view key, std::string_view record);
    void putValue(std::string_view name, std::string_view value);

    void sealOldCredentials();
    void fillJobColumns();
    void saveJobs(std::span<const JobWrite> writes, Time now, const GroupCommit::Work& besides);
    std::vector<JobPlace> find(const JobSearch& search, JobOrder order, int64_t after, int64_t most, bool isGlance);
    std::vector<JobsAlike> countAlike(const char* sql, Database::Parameters parameters);

    const Lead* lead_ = nullptr;
    const std::shared_ptr<Database> writer_;
    const Sealer sealer_;
    GroupCommit commits_{*writer_};
    std::atomic<bool> logHasCredentials_ = true;

    Mutex readerMutex_;  // held for each statement on reader_
    const std::shared_ptr<Database> reader_;
    Mutex searcherMutex_;  // and this one on searcher_, whose statements may take long
    const std::shared_ptr<Database> searcher_;
    std::string id_;
};

}  // namespace gridgate
