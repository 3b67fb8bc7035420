// Every job, in memory: the one authority on what state each is in. Threads may share it.
//
// A change goes through four steps. The writer takes a lease on the ids that it changes, so that writers of one job
// take turns. It works out the new values with applied(). It writes them to the store, without the table's mutex, so
// readers and the writers of other jobs never wait for the disk. Only then does it publish them, and tell the
// subscribers.
//
// So whatever anyone can see is on disk. If the store fails, its Error reaches the writer, and nothing has changed.
#pragma once

#include <condition_variable>
#include <set>
#include <span>
#include <unordered_map>

#include "config/settings.h"
#include "service/jobs/job_queues.h"
#include "service/jobs/job_ties.h"
#include "service/jobs/job_topics.h"
#include "service/jobs/revisions.h"
#include "service/jobs/tombstones.h"
#include "service/records/job_event.h"
#include "service/store/store.h"

namespace gridgate {

struct JobChange {
    std::string id;
    JobEvent event;
    JobPtr basis{};      // for compare-and-swap: if given, the event is dropped unless the job is still this one
    std::string note{};  // a line for the job's log, if the event takes effect
};

// What one document adds: a job, or a sweep followed by its members.
struct Arrival {
    std::vector<Job> jobs;
    StoredDocument document;
    Strings notes{};  // lines for the log of the job or the sweep
};

class JobTable {
public:
    // Loads all the stored jobs. Throws Error if one is damaged.
    JobTable(Store& store, const TimeSource& clock, const Settings& settings);

    // See job_topics.h. Only before any thread has been started.
    void subscribe(JobTopic topic, JobSubscribers::Listener listener) { subscribers_.add(topic, std::move(listener)); }

    // Adds the arrivals of one request, which have one owner and one idempotency key: all or none. Gives the job or
    // sweep of each. If the owner has used the key before, it adds nothing and gives what findByKey() does. Throws a
    // LimitReached Error at a limit on unfinished jobs.
    std::vector<JobPtr> add(std::vector<Arrival> arrivals);

    // Applies the events in order. An event that does not fit its job's state changes nothing. Gives each job as it now
    // is, or null for an unknown id. A long list takes several commits, so after an Error some of it may have been
    // stored.
    std::vector<JobPtr> apply(const std::vector<JobChange>& changes);

    // Brings sweeps up to date with their members. apply() does this itself, so a call is needed only after a start,
    // or after the store has failed. It does not throw.
    void recountSweeps();

    // Removes jobs and sweeps that have ended, with the members of the sweeps. One that has gone already is passed
    // over.
    void remove(const Strings& ids);
    Tombstones& tombstones() { return tombstones_; }

    // Each gives null if there is no such job. findFor() also gives null for a job that the viewer may not see.
    JobPtr find(const std::string& id) const;
    JobPtr findFor(const Caller& viewer, const std::string& id) const;

    // The jobs and sweeps that are left of the request that had this idempotency key, in their order.
    std::vector<JobPtr> findByKey(const std::string& owner, const std::string& key) const;

    // For an activity, or a job that was submitted outside gridgate.
    bool isSeenBy(const Caller& viewer, const JobInfo& job) const;

    // Those that the viewer may see, in order of arrival. It walks the whole table.
    std::vector<JobPtr> all(const Caller& viewer = Caller::theService()) const;
    size_t size() const;

    // Up to `most` jobs, in the order of their last change.
    std::vector<JobPtr> changedAfter(int64_t revision, size_t most) const;
    Revisions& revisions() const { return revisions_; }

    // The jobs that each poll must account for: those in the scheduler, and those that are being cancelled.
    std::vector<JobPtr> followed() const;
    std::vector<JobPtr> cancelling() const;

    // Calls `use` with the jobs that wait for submission, under the table's mutex. It must be quick, and must not call
    // the table.
    auto withLines(const auto& use) {
        const Lock lock(mutex_);
        return use(queues_.lines());
    }

    // For each owner, the first few jobs that have files to move, and the first few that only have files to remove.
    // `isFree` chooses among them, under the table's mutex.
    std::vector<JobPtr> nextToStage(int64_t mostOfEach, const JobQueues::Filter& isFree) const;

    // The jobs that await uploads, and were accepted by that time.
    std::vector<JobPtr> awaitingFiles(Time acceptedBy) const;

    // Whether a job that has not started depends on this job or sweep, which must then be kept.
    bool isNeeded(const std::string& id) const;

    // The latest rerun of the job, or null.
    JobPtr findRerunOf(const std::string& id) const;

    // The job of that id and all the reruns that go by it, oldest first, as far as they are still there.
    std::vector<JobPtr> runsOf(const std::string& first) const;

    // Whether an unfinished job names the delegation.
    bool usesDelegation(const std::string& name) const;

    // Says which other job, or which limit on submitted jobs, keeps this job waiting, if one does.
    std::optional<std::string> whyHeldBack(const Job& job) const;

    // Grows by one with each call of add() that adds something.
    int64_t arrivals() const;

    // Grows with every change.
    uint64_t version() const;

private:
    class WriteLease;

    using Key =
        std::tuple<std::string, std::string, int64_t>;  // an owner, an idempotency key, and a place in the batch
    static Key keyOf(const Job& job) { return {job.owner, job.key, job.batchPlace().place}; }

    std::vector<JobUpdate> commitNew(std::vector<Arrival>& arrivals, std::vector<JobPtr>& added);
    std::vector<JobUpdate> commitRemoval(const Strings& ids);
    std::vector<JobUpdate> commitChanges(std::span<const JobChange> changes, std::vector<JobPtr>& results);
    void save(const std::vector<JobWrite>& writes, Time now);
    JobPtr lookUp(const std::string& id) const REQUIRES(mutex_);
    void index(const JobPtr& job, int sign) REQUIRES(mutex_);
    JobUpdate publish(const JobPtr& job) REQUIRES(mutex_);
    std::vector<JobUpdate> publish(const std::vector<JobWrite>& writes) REQUIRES(mutex_);

    Store& store_;
    const TimeSource& clock_;
    mutable Revisions revisions_;
    JobSubscribers subscribers_;
    Tombstones tombstones_;

    mutable Mutex mutex_;
    std::condition_variable leaseEnded_;
    std::set<std::string> leased_ GUARDED_BY(mutex_);  // ids, and owners with their idempotency keys
    std::unordered_map<std::string, JobPtr> jobs_ GUARDED_BY(mutex_);
    std::map<Key, std::string> idsByKey_ GUARDED_BY(mutex_);
    std::map<int64_t, JobPtr> byRevision_ GUARDED_BY(mutex_);
    JobQueues queues_ GUARDED_BY(mutex_);
    JobTies ties_ GUARDED_BY(mutex_);
    std::map<std::string, SweepTally> tallies_ GUARDED_BY(mutex_);
    std::set<std::string> sweepsToRecount_ GUARDED_BY(mutex_);
    int64_t arrivals_ GUARDED_BY(mutex_) = 0;
    int64_t lastSequence_ GUARDED_BY(mutex_) = 0;
    uint64_t version_ GUARDED_BY(mutex_) = 0;
};

}  // namespace gridgate
