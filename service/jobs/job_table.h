// Every job: the one authority on what state each is in. Threads may share it.
//
// The jobs that a worker may act on are in memory. Ended jobs, and the far end of a deep backlog, are read from the
// store when they are asked for (shelves.h), so a read can throw the store's Error too. JobWalk searches among all the
// jobs.
//
// A change goes through four steps. The writer takes a lease on the ids that it changes, so that writers of one job
// take turns. It works out the new values with applied(). It writes them to the store, without the table's mutex, so
// readers and the writers of other jobs never wait for the disk. Only then does it publish them, and tell the
// subscribers.
//
// So whatever anyone can see is on disk. If the store fails, its Error reaches the writer, and nothing has changed.
#pragma once

#include <condition_variable>
#include <deque>
#include <set>
#include <span>
#include <unordered_map>

#include "config/settings.h"
#include "service/jobs/job_queues.h"
#include "service/jobs/job_ties.h"
#include "service/jobs/job_topics.h"
#include "service/jobs/revisions.h"
#include "service/jobs/shelves.h"
#include "service/jobs/tombstones.h"
#include "service/records/job_event.h"
#include "service/store/store.h"

namespace gridgate {

struct JobChange {
    std::string id;
    JobEvent event;
    JobPtr basis{};      // for compare-and-swap: if given, the event is dropped if the job has changed since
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
    // Loads the jobs that belong in memory, and counts the others. Throws Error if one is damaged.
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

    // Reads the next jobs of each backlog that is running short in memory. For one thread at a time.
    void refill();

    // Removes jobs and sweeps that have ended, with the members of the sweeps. One that has gone already is passed
    // over. After an Error, a sweep may have lost some of its members.
    void remove(const Strings& ids);
    Tombstones& tombstones() { return tombstones_; }

    // Each gives null if there is no such job. findFor() also gives null for a job that the viewer may not see.
    JobPtr find(const std::string& id) const;
    JobPtr findFor(const Caller& viewer, const std::string& id) const;

    // Null unless the job is in memory. It never throws.
    JobPtr findInMemory(const std::string& id) const;

    // The jobs and sweeps that are left of the request that had this idempotency key, in their order.
    std::vector<JobPtr> findByKey(const std::string& owner, const std::string& key) const;

    // For an activity, or a job that was submitted outside gridgate.
    bool isSeenBy(const Caller& viewer, const JobInfo& job) const;

    // The unfinished jobs and sweeps that are in memory, in order of arrival. The last from each shelf also stands for
    // the rest of it, so the counts add up to all the unfinished ones.
    std::vector<JobsAlike> unfinished() const;

    // See Store::isCutOff(). Only the jobs that are in memory can then be read.
    bool isCutOff() const { return store_.isCutOff(); }

    size_t size() const;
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

    // Grows with every change.
    uint64_t version() const;

private:
    class WriteLease;
    friend class JobWalk;

    // Changing jobs, in job_table.cpp.
    std::vector<JobUpdate> commitNew(std::vector<Arrival>& arrivals, std::vector<JobPtr>& added);
    std::vector<JobUpdate> commitRemoval(const Strings& ids);
    std::vector<JobUpdate> commitChanges(std::span<const JobChange> changes, std::vector<JobPtr>& results);
    void bringIn(const Shelves::Refill& refill, int64_t& reached);

    // Keeping them in memory, in job_table_memory.cpp.
    void countMembersOnDisk(const Job& sweep, const std::vector<JobsAlike>& dormant);
    void publish(const JobUpdate& update) REQUIRES(mutex_);
    void count(const Job& job, int64_t number) REQUIRES(mutex_);
    void enter(const JobPtr& job, int sign) REQUIRES(mutex_);
    void rememberEnded(const JobPtr& job) REQUIRES(mutex_);

    // Reading them, in job_table_reads.cpp. The last two give null for a job that is not there, or not yet.
    JobPtr inMemory(const std::string& id) const REQUIRES(mutex_);
    bool isArriving(int64_t sequence) const REQUIRES(mutex_);
    std::vector<JobPtr> remembered(bool needsAll) const;
    std::vector<JobPtr> jobsNamed(const Strings& ids) const;
    std::vector<JobPtr> jobsAt(std::span<const JobPlace> places) const;

    Store& store_;
    const TimeSource& clock_;
    mutable Revisions revisions_;
    JobSubscribers subscribers_;
    Tombstones tombstones_;

    mutable Mutex mutex_;
    std::condition_variable leaseEnded_;
    std::set<std::string> leased_ GUARDED_BY(mutex_);  // ids, and owners with their idempotency keys
    std::unordered_map<std::string, JobPtr> live_ GUARDED_BY(mutex_);
    // The last to end. Schedulers list those for a while, and their owners ask for them.
    std::unordered_map<std::string, JobPtr> ended_ GUARDED_BY(mutex_);
    std::deque<std::string> endedInOrder_ GUARDED_BY(mutex_);
    std::map<int64_t, int64_t> arriving_ GUARDED_BY(mutex_);  // the first and last sequence numbers of each add()
    Shelves shelves_ GUARDED_BY(mutex_);
    JobQueues queues_ GUARDED_BY(mutex_);
    JobTies ties_ GUARDED_BY(mutex_);
    std::map<std::string, SweepTally> tallies_ GUARDED_BY(mutex_);  // of the unfinished sweeps
    std::set<std::string> sweepsToRecount_ GUARDED_BY(mutex_);
    int64_t size_ GUARDED_BY(mutex_) = 0;
    int64_t lastSequence_ GUARDED_BY(mutex_) = 0;
    uint64_t version_ GUARDED_BY(mutex_) = 0;
};

}  // namespace gridgate
