// Frees pool accounts: when an admin says so, and when a lease has been unused for auth.lease_expiry. It checks no
// rights. Threads may share it.
//
// The account's next holder could read and signal all that the last one has left. So a lease ends only when the account
// has no job, no reservation, and nothing in its folder in jobs_dir.
#pragma once

#include "service/auth/site_authenticator.h"
#include "service/control/job_control.h"
#include "service/delegation/delegations.h"

namespace gridgate {

class LeaseKeeper {
public:
    LeaseKeeper(const Settings& settings, const TimeSource& clock, Authenticator& authenticator, const JobTable& jobs,
                const Cluster& cluster, JobFolders& folders, const JobControl& control, Delegations& delegations);

    // Both throw an Unsupported Error in personal mode.
    LeaseList list() const;

    // `name` is an account, or an identity that has one lease. The account's ended jobs are deleted. Throws a
    // WrongState Error that says what else is in the way.
    Lease free(const std::string& name);

    PeriodicTask& task() { return task_; }

private:
    SiteAuthenticator& site() const;
    Lease leaseNamed(const std::string& name) const;
    std::vector<JobPtr> jobsOf(const std::string& account) const;
    void requireIdle(const Lease& lease) const;
    void requireNoStrayFiles(const std::string& account, const Strings& jobIds) const;
    void release(const Lease& lease);
    void withholdUsedAccounts();
    void step();

    const Settings& settings_;
    const TimeSource& clock_;
    Authenticator& authenticator_;
    const JobTable& jobs_;
    const Cluster& cluster_;
    JobFolders& folders_;
    const JobControl& control_;
    Delegations& delegations_;
    bool hasLookedAtVacant_ = false;  // only step() uses it
    PeriodicTask task_;
};

}  // namespace gridgate
