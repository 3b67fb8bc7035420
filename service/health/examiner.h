// Goes through the unfinished jobs and the hosts after each poll: it diagnoses, repairs and raises alarms. It reads
// only what is in memory, and does nothing while that is stale. One thread steps it; any may call the const functions.
#pragma once

#include <unordered_set>

#include "service/health/casebook.h"
#include "service/health/cpu_watch.h"
#include "service/health/failure_streaks.h"
#include "service/health/host_keeper.h"
#include "service/health/repair.h"
#include "service/staging/stager.h"

namespace gridgate::health {

// What one pass found.
struct Census {
    using Owner = std::pair<std::string, std::string>;  // an identity, or for outside jobs an account

    Time time{};
    std::map<Owner, std::map<Diagnosis, JobGroup>> groups{};
    std::vector<HostFinding> hosts{};
};

class Examiner {
public:
    Examiner(const Context& context, const Stager& stager, Yielder& yielder);

    void step();

    Patient patientFor(const Job& job, const JobInfo& listed) const;
    Case caseOf(const Patient& patient) const { return cases_.find(patient.key()); }
    std::shared_ptr<const Census> census() const;

private:
    struct Pass;

    void catchUp();
    void examineHosts(Pass& pass);
    void forEachPatient(const Snapshot& snapshot, const std::function<void(const Patient&)>& visit) const;
    void examine(const Patient& patient, ClusterView& cluster, Pass& pass);
    bool hasLasted(const std::string& key, const Assessment& assessment, Pass& pass) const;
    void conclude(Pass& pass);
    void repair(const std::set<std::string>& keys);
    void attempt(Remedy remedy, const std::vector<Job>& jobs);
    void record(const std::vector<JobChange>& changes) const;

    const Context& context_;
    const Stager& stager_;
    Yielder& yielder_;
    Casebook cases_;
    CpuWatch cpu_;
    FailureStreaks streaks_;
    HostKeeper keeper_;

    int64_t revisionSeen_ = 0;
    std::map<int64_t, JobPtr> unfinished_;                                    // in order of arrival
    std::unordered_map<std::string, std::pair<Diagnosis, Moment>> suspects_;  // with when the trouble was first found

    mutable std::mutex mutex_;
    std::shared_ptr<const Census> census_ = std::make_shared<const Census>();
};

}  // namespace gridgate::health
