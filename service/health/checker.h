// Goes through the unfinished jobs and the hosts after each poll: it diagnoses, repairs and raises alarms.
//
// A round works from one snapshot, runs no command for a single job, and does nothing while the snapshot is stale. A
// trouble makes a job stuck only once it has lasted for its rule's age. Before a repair the scheduler is polled again,
// and the attempt is stored before it is made. After a round the thread pauses for twenty times as long as the round
// took. The jobs of a backlog that are only on disk are not examined, and count as one like them that is.
#pragma once

#include <unordered_set>

#include "service/control/canceller.h"
#include "service/health/cpu_watch.h"
#include "service/health/failure_streaks.h"
#include "service/health/host_drainer.h"
#include "service/health/incident_log.h"
#include "service/health/repair.h"
#include "service/staging/stager.h"
#include "service/views/job_listing.h"
#include "system/mutex.h"

namespace gridgate::health {

struct Standing {
    Diagnosis diagnosis;
    bool isStuck;
};

// What one round found.
struct Findings {
    using Owner = std::pair<std::string, std::string>;  // an identity, or for outside jobs an account

    Time time{};
    std::map<Owner, std::map<Diagnosis, JobGroup>> groups{};
    std::vector<HostFinding> hosts{};
    std::unordered_map<std::string, Standing> byJob{};  // by keyOf()
    std::map<int64_t, Standing> byShelf{};              // for the jobs that are only on disk

    // Null for a job that was not counted.
    const Standing* standingOf(const std::string& key) const;
    const Standing* standingOf(const Job& job) const;
};

class Checker {
public:
    Checker(const Settings& settings, const TimeSource& clock, JobTable& jobs, Cluster& cluster,
            const JobLister& lister, const Stager& stager, const Canceller& canceller, const Repairer& repairer,
            Store& store);

    // Any thread may call these three.
    JobFacts factsOf(const Job& job, const JobInfo& listed) const;
    Incident incidentOf(const JobFacts& facts) const { return incidents_.find(facts.key()); }
    std::shared_ptr<const Findings> findings() const;  // of the last round

    PeriodicTask& task() { return task_; }

private:
    struct Round;
    using Visit = std::function<void(const JobFacts&, int64_t count)>;  // with the number of jobs that it stands for

    void step();
    void noteEndings();
    void examineHosts(Round& round);
    void forEachJob(const Snapshot& snapshot, const Visit& visit) const;
    void examine(const JobFacts& facts, int64_t count, ClusterView& cluster, Round& round);
    bool hasLasted(const std::string& key, const Assessment& assessment, Round& round) const;
    void conclude(Round& round);
    void repair(const std::set<std::string>& keys);
    void attempt(Remedy remedy, const std::vector<Job>& jobs);
    void record(const std::vector<JobChange>& changes) const;

    const Settings& settings_;
    const TimeSource& clock_;
    JobTable& jobs_;
    Cluster& cluster_;
    const JobLister& lister_;
    const Stager& stager_;
    const Canceller& canceller_;
    const Repairer& repairer_;
    IncidentLog incidents_;
    CpuWatch cpu_;
    FailureStreaks streaks_;
    HostDrainer drainer_;

    int64_t revisionSeen_;
    std::unordered_map<std::string, std::pair<Diagnosis, Moment>> suspects_;  // with when the trouble was first found

    mutable Mutex mutex_;
    std::shared_ptr<const Findings> findings_ GUARDED_BY(mutex_) = std::make_shared<const Findings>();
    PeriodicTask task_;
};

}  // namespace gridgate::health
