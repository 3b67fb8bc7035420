// Every job, in memory. A change is on disk before anyone can see it; if the store fails, the Error reaches the
// caller and nothing has changed. Threads may share it, and readers never wait for the disk.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <span>
#include <unordered_map>

#include "config/settings.h"
#include "service/core/job_event.h"
#include "service/core/job_queues.h"
#include "service/core/revisions.h"
#include "service/core/sweep_tally.h"
#include "service/store/store.h"

namespace gridgate {

struct JobChange {
    std::string id;
    JobEvent event;
    JobPtr basis{};      // if given, the event is dropped when the job has changed since
    std::string note{};  // for the job's log, if the event takes effect
};

class JobTable {
public:
    using Deadline = std::chrono::steady_clock::time_point;

    JobTable(Store& store, Revisions& revisions, const System& system, const Limits& limits);

    // A job, or a sweep and then its members: all or none. Gives the first, or an earlier job if the owner has used its
    // key. Throws Error at a limit on unfinished jobs.
    JobPtr add(std::vector<Job> jobs, const StoredDocument& document);

    // One commit for all, or for each few thousand. Gives each job as it now is, or null for an unknown id.
    std::vector<JobPtr> apply(const std::vector<JobChange>& changes);

    // Brings sweeps up to date with their members. apply() does this, so it is needed only after a failure or a start.
    void recountSweeps();

    void remove(const std::vector<JobPtr>& ended);

    JobPtr find(const std::string& id) const;
    JobPtr findByKey(const std::string& owner, const std::string& key) const;

    // In order of arrival.
    std::vector<JobPtr> all(const Caller& viewer = Caller::theService()) const;
    size_t size() const;

    // The first few, in the order of their last change.
    std::vector<JobPtr> changedAfter(int64_t revision, size_t most) const;

    // Those that the scheduler has, and those that are being cancelled.
    std::vector<JobPtr> followed() const;

    std::vector<JobPtr> cancelling() const;

    // Calls `use` with the jobs that wait for submission. It must be quick, and must not call the table.
    auto withLines(const auto& use) {
        const std::lock_guard lock(mutex_);
        return use(queues_.lines());
    }

    // Each owner's first few that have files to move, and first few that only have some to remove.
    std::vector<JobPtr> nextToStage(int64_t mostOfEach, const JobQueues::Filter& isFree) const;

    std::vector<JobPtr> awaitingFiles(Time acceptedBy) const;

    // Empty unless a limit on submitted jobs is what keeps the job waiting.
    std::string whyHeldBack(const Job& job) const;

    // Returns once `reached` has held for each known job, or after endWaits(). False if the deadline comes first.
    bool await(const Strings& ids, bool (*reached)(const Job&), Deadline deadline) const;
    void endWaits();

    // Grows by one with each request that adds jobs.
    int64_t arrivals() const;

    // Grows with every change.
    uint64_t version() const;

private:
    class Turn;

    // These need the mutex.
    JobPtr lookUp(const std::string& id) const;
    void index(const JobPtr& job, int sign);
    void publish(const JobPtr& job);

    std::vector<JobPtr> change(std::span<const JobChange> changes);

    Store& store_;
    Revisions& revisions_;
    const System& system_;

    mutable std::mutex mutex_;
    mutable std::condition_variable changed_;
    std::condition_variable turnEnded_;
    std::unordered_map<std::string, JobPtr> jobs_;
    std::map<std::pair<std::string, std::string>, std::string> idsByKey_;
    std::map<int64_t, JobPtr> byRevision_;
    JobQueues queues_;
    std::map<std::string, SweepTally> tallies_;
    std::set<std::string> sweepsToRecount_;
    std::set<std::string> beingWritten_;
    int64_t arrivals_ = 0;
    int64_t lastSequence_ = 0;
    uint64_t version_ = 0;
    bool waitsEnded_ = false;
};

}  // namespace gridgate
