// What the parts of the core share. Core owns it all, and it outlives them.
#pragma once

#include "service/core/deferrals.h"
#include "service/core/job_documents.h"
#include "service/core/job_share.h"
#include "service/core/job_table.h"
#include "service/core/routine.h"
#include "service/core/snapshot.h"

namespace gridgate {

struct Context {
    const Settings& settings;
    System& system;
    Backend& backend;
    Store& store;
    Revisions& revisions;
    JobTable& jobs;
    JobDocuments& documents;
    SnapshotBoard& board;
    JobShare& share;
    Deferrals& deferrals;

    TaskPool& folderWork;   // for all that touches a job's folder
    TaskPool& commandWork;  // for the scheduler's commands about one account's jobs, apart from submitting
    Routine& dispatching;   // submits jobs
    Routine& following;     // polls jobs
    Routine& concluding;    // stores what has been found out about jobs that have left
    Routine& cancelling;    // sends cancels
    Routine& surveying;     // polls hosts, queues and reservations
    Routine& awaiting;      // looks for uploads
    Routine& staging;       // starts transfers
    Routine& examining;     // diagnoses and repairs
    Routine& yielding;      // takes yielding jobs a step further

    Time now() const { return toTime(system.now()); }
    template <class T>
    bool isStale(const Reading<T>& reading) const {
        const Milliseconds overdue = 2 * settings.pollInterval + Seconds(10);
        return !reading.failure.empty() || !reading.begun || system.steadyNow() - reading.steadyBegun > overdue;
    }
    bool isStale(const Snapshot& known) const {
        return isStale(known.jobs) || isStale(known.hosts) || isStale(known.queues);
    }
    KnownHosts knownHosts() const {
        const Reading<std::vector<HostInfo>> hosts = board.current()->hosts;
        return hosts.begun ? hosts.value : nullptr;
    }
    // Null for another's job, as for an unknown id.
    JobPtr jobSeenBy(const Caller& caller, const std::string& id) const {
        JobPtr job = jobs.find(id);
        return job && caller.sees(*job) ? job : nullptr;
    }
    bool isSeenBy(const Caller& caller, const JobInfo& job) const {
        return job.activityId.empty() ? caller.seesOutside(job) : jobSeenBy(caller, job.activityId) != nullptr;
    }
    JobFolder folderOf(const Job& job) const { return {system.as(job.account), {job.folder}}; }
};

// How long a request waits for a fresh look at the scheduler before it goes by the last one.
constexpr Milliseconds kLongestRefresh(3000);

}  // namespace gridgate
