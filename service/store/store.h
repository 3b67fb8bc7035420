// The service's state on disk. A write returns when it is durable; writers that arrive together share one flush.
// Threads may share it. Failures are thrown as an Unavailable Error, and leave nothing written.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "model/health.h"
#include "service/core/caller.h"
#include "service/core/removal.h"
#include "service/core/reservation.h"
#include "service/health/records.h"
#include "service/notify/notice.h"
#include "service/store/database.h"

namespace gridgate {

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
};

// The folder of a job that has been removed, which could not be removed with it.
struct Leftover {
    std::string folder;
    std::string account;
    bool isSweep = false;
    Time since{};

    static void members(auto& self, auto&& visit) {
        visit("Folder", self.folder);
        visit("Account", self.account);
        visit("Sweep", self.isSweep);
        visit("Since", self.since);
    }
};

class Store {
public:
    // Makes or upgrades the file. Refuses one that is emptied or damaged, or whose unfinished jobs belong to another
    // backend.
    Store(const Path& file, const std::string& backend);

    // Throws what opening the file and loading its jobs would, but changes nothing. False if there is no file.
    static bool check(const Path& file, const std::string& backend);

    void forEachJob(const std::function<void(Job)>& visit);
    std::string jobDocument(const std::string& id);  // with its credentials, until it ends
    void saveJobs(const std::vector<JobWrite>& writes, Time now);
    void removeJobs(const std::vector<Removal>& removals, Time now);
    std::vector<LoggedEvent> eventsOf(const std::string& id);  // of a very long log, the start and the end

    std::vector<Leftover> loadLeftovers();
    void saveLeftovers(const std::vector<Leftover>& come, const Strings& goneFolders);

    // Erased credentials linger in the write-ahead log until this is called.
    void scrubLog();

    // Of a job that was submitted outside gridgate, only what its removal will need is kept.
    std::vector<Removal> loadOutsideJobs();
    void saveOutsideJobs(const std::vector<Removal>& come, const std::vector<Removal>& gone, Time now);

    std::vector<Removal> removalsAfter(int64_t revision, int64_t most, const Caller& viewer);
    int64_t lastRemoval();                 // its revision, or 0
    int64_t lastRemovalBefore(Time time);  // likewise
    int64_t removalsKnownAfter() { return parseNumber(value("removals_known_after")).value_or(0); }
    void forgetRemovalsUpTo(int64_t revision);

    std::vector<Reservation> loadReservations();
    void saveReservation(const Reservation& reservation);
    void removeReservation(const std::string& tag);

    // These are in store_health.cpp.
    Cases loadCases();
    void saveCases(const std::vector<Case>& cases, const Strings& closed, const std::vector<Notice>& notices, Time now);
    Closures loadClosures();
    void saveClosures(const std::vector<Closure>& closures, const Strings& reopened);

    // And these in store_messages.cpp. A gathering is ripe if no notice has joined it since `quietSince`, or it began
    // by `begunBy`.
    void sealRipeNotices(Time quietSince, Time begunBy, Time now);
    std::vector<OutgoingMessage> dueMessages(Time now);                              // the oldest for each address
    void postponeMessage(const OutgoingMessage& message, Time due, Time othersDue);  // those for the same address
    void removeMessage(const std::string& id);
    int64_t undeliveredMessages();
    std::string lastDeliveryFailure();

    // And these in store_usage.cpp. A job's usage is saved with its end, unless it has no demand.
    bool hasUsage(const Job& job);
    void saveUsage(const std::vector<JobUsage>& records);
    UsagePage usage(const UsageQuery& query, const Caller& viewer);

    std::map<std::string, std::string> loadLeases();  // identities by account
    void saveLease(const std::string& account, const std::string& identity);

    const std::string& id() const { return id_; }  // random, so that a cursor from another store is noticed

    bool isAccepting() { return value("accepting") != "false"; }
    void setAccepting(bool accepting) { setValue("accepting", accepting ? "true" : "false"); }

    // Small things that outlast a restart, by name. One that was never set is empty.
    std::string value(std::string_view name);
    void setValue(std::string_view name, std::string_view value);

    bool isDamaged() const { return reader_.isDamaged() || writer_.isDamaged(); }

    // After a failure, tries a write to find out.
    bool isWorking();

private:
    struct Group {
        std::vector<const std::function<void()>*> work;
        bool finished = false;
        std::map<const std::function<void()>*, std::string> failures;
    };

    void write(const std::function<void()>& work);
    void insertDocument(const std::string& id, const StoredDocument& document);
    void insertNotice(Notice notice, Time now);
    void insertUsage(const JobUsage& usage);
    void insertRemoval(const Removal& removal, Time now);
    Strings read(const char* sql, Database::Parameters parameters = {});

    Database writer_;
    std::mutex groupMutex_;
    std::condition_variable groupFinished_;
    std::shared_ptr<Group> nextGroup_ = std::make_shared<Group>();
    bool flushing_ = false;
    std::atomic<bool> failing_ = false;
    std::atomic<bool> logHasCredentials_ = true;

    Database reader_;
    std::mutex readerMutex_;
    std::string id_;
};

}  // namespace gridgate
