// Every job, in memory. A change is on disk before anyone can see it; if the store fails, the Error reaches the
// caller and nothing has changed. Threads may share it, and readers never wait for the disk.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <unordered_map>

#include "config/settings.h"
#include "service/core/job_event.h"
#include "service/core/revisions.h"
#include "service/store/store.h"

namespace gridgate {

struct JobChange {
    std::string id;
    JobEvent event;
    JobPtr basis{};  // if given, the event is dropped when the job has changed since
};

class JobTable {
public:
    using Deadline = std::chrono::steady_clock::time_point;

    JobTable(Store& store, Revisions& revisions, const System& system, const Limits& limits);

    // Gives the earlier job instead if the owner has used the key. Throws Error at a limit on unfinished jobs.
    JobPtr add(Job job, const std::string& document);

    // One commit for all. Gives each job as it now is, or null for an unknown id.
    std::vector<JobPtr> apply(const std::vector<JobChange>& changes);

    void remove(const std::vector<JobPtr>& ended);

    JobPtr find(const std::string& id) const;
    JobPtr findByKey(const std::string& owner, const std::string& key) const;

    // In order of arrival.
    std::vector<JobPtr> all(const Caller& viewer = Caller::theService()) const;
    size_t size() const;

    // In the order of their last change.
    std::vector<JobPtr> changedAfter(int64_t revision) const;

    // Those that the scheduler has, and those that are being cancelled.
    std::vector<JobPtr> followed() const;

    // Up to `most` that wait for submission and are within the limits: each owner's in order, owners in turn.
    // Jobs in a reservation come first and pass the limits, since their time is running.
    std::vector<JobPtr> nextToSubmit(size_t most, const std::set<std::string>& ownersToSkip);

    // Empty unless one of those limits is what keeps the job waiting.
    std::string whyHeldBack(const Job& job) const;

    // Returns once `reached` has held for each known job, or after endWaits(). False if the deadline comes first.
    bool await(const Strings& ids, bool (*reached)(const Job&), Deadline deadline) const;
    void endWaits();

    // Grows by one with each new job.
    int64_t arrivals() const;

    // Grows with every change.
    uint64_t version() const;

private:
    class Turn;

    struct Owned {
        std::map<int64_t, JobPtr> waiting;
        int64_t followed = 0;
        int64_t unfinished = 0;
    };

    // These need the mutex.
    JobPtr lookUp(const std::string& id) const;
    void index(const JobPtr& job, int sign);
    void countUnfinished(const std::string& owner, int sign);
    void publish(const JobPtr& job);
    void checkRoomFor(const std::string& owner);

    Store& store_;
    Revisions& revisions_;
    const System& system_;
    const Limits& limits_;

    mutable std::mutex mutex_;
    mutable std::condition_variable changed_;
    std::condition_variable turnEnded_;
    std::unordered_map<std::string, JobPtr> jobs_;
    std::map<std::pair<std::string, std::string>, std::string> idsByKey_;
    std::map<int64_t, JobPtr> byRevision_;
    std::map<int64_t, JobPtr> followed_;
    std::map<int64_t, JobPtr> waitingInReservations_;
    std::map<std::string, Owned> byOwner_;
    std::set<std::string> beingWritten_;
    std::string lastOwnerServed_;
    int64_t unfinished_ = 0;
    int64_t lastSequence_ = 0;
    uint64_t version_ = 0;
    bool waitsEnded_ = false;
};

}  // namespace gridgate
