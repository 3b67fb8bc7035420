// The operations on a job together with its reruns. See api.h.
//
// In ARC's interface a job keeps its id when it is restarted. Here a restart makes a new activity, so the id of the
// first run stands for them all, even after that run has been removed. Every id that this class takes is such an id.
#pragma once

#include <variant>

#include "service/api/call.h"

namespace gridgate {
class Cluster;
class Delegations;
class Intake;
class JobControl;
class JobDocuments;
class JobLister;
class JobTable;
}  // namespace gridgate

namespace gridgate::api {

struct OwnJob {
    std::string id;
    SubState subState;  // these two are of its latest run
    std::optional<Outcome> outcome;
};

// A job's latest run.
struct RunDetails {
    JobInfo job;
    JobRequest request;  // without credentials
    Strings runs;        // the activities' ids, oldest first
    bool mayRestart = false;
    std::optional<Time> proxyExpiry{};
};

class Runs {
public:
    Runs(const JobTable& jobs, JobDocuments& documents, const Cluster& cluster, const JobLister& lister, Intake& intake,
         const JobControl& control, const Delegations& delegations);

    // The activity that each id stands for now, to be given to another operation. An id that the caller may not see
    // stands for itself.
    std::string latest(const Caller& caller, const std::string& id) const;
    Strings latest(const Caller& caller, const Strings& ids) const;

    // Only the caller's own, whatever their role, in order of arrival. A sweep stands for its members.
    std::vector<OwnJob> list(Call& call) const;

    // Calls `visit` for each id in order, with the details, or with why there are none.
    using Visit = std::function<void(const std::string& id, std::variant<RunDetails, Error>)>;
    void describe(Call& call, const Strings& ids, const Visit& visit) const;
    RunDetails describe(Call& call, const std::string& id) const;

    // Reruns each job that has failed, as often as its ArcDetails allow. Two requests at once make one rerun.
    std::vector<std::optional<Error>> restart(Call& call, const Strings& ids) const;

    // Removes all the runs with their files. A run that has not ended is not cancelled, and goes once it has ended.
    std::vector<std::optional<Error>> remove(Call& call, const Strings& ids) const;

private:
    std::vector<JobPtr> visibleRuns(const Caller& caller, const std::string& id) const;
    RunDetails detailsOf(const Caller& caller, const std::string& id) const;
    void restart(Call& call, const std::string& id) const;

    const JobTable& jobs_;
    JobDocuments& documents_;
    const Cluster& cluster_;
    const JobLister& lister_;
    Intake& intake_;
    const JobControl& control_;
    const Delegations& delegations_;
};

}  // namespace gridgate::api
