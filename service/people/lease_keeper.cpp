#include "service/people/lease_keeper.h"

#include <utility>

#include "service/cluster/reservation_list.h"
#include "service/jobs/job_walk.h"
#include "system/log.h"

namespace gridgate {

LeaseKeeper::LeaseKeeper(const Settings& settings, const TimeSource& clock, Authenticator& authenticator,
                         const JobTable& jobs, const Cluster& cluster, JobFolders& folders, const JobControl& control,
                         Delegations& delegations)
    : settings_(settings),
      clock_(clock),
      authenticator_(authenticator),
      jobs_(jobs),
      cluster_(cluster),
      folders_(folders),
      control_(control),
      delegations_(delegations),
      task_("expiring leases", {.interval = std::min<Seconds>(settings.auth.leaseExpiry, std::chrono::minutes(5))},
            [this] { step(); }) {}

SiteAuthenticator& LeaseKeeper::site() const {
    if (authenticator_.site() == nullptr)
        fail(ErrorKind::Unsupported, "only a site has pool accounts; this service is personal");
    return *authenticator_.site();
}

LeaseList LeaseKeeper::list() const {
    LeaseList list{site().leases().all(), site().pools()};
    std::map<std::string, int64_t> unfinished;
    for (const auto& [job, count] : jobs_.unfinished()) unfinished[job->account] += job->isSweep() ? 0 : count;
    for (Lease& lease : list.leases) lease.unfinishedJobs = unfinished[lease.account];
    return list;
}

Lease LeaseKeeper::leaseNamed(const std::string& name) const {
    std::vector<Lease> leases = site().leases().all();
    std::erase_if(leases, [&](const Lease& each) {
        return each.account != name && comparableName(each.identity) != comparableName(name);
    });
    if (leases.empty())
        fail(ErrorKind::NotFound, "there is no lease of {}; gridgate admin leases lists them", excerpt(name, 200));
    if (leases.size() > 1) fail(ErrorKind::Invalid, "{} has several leases; name the account", excerpt(name, 200));
    return leases.front();
}

// Single jobs and sweeps.
std::vector<JobPtr> LeaseKeeper::jobsOf(const std::string& account) const {
    std::vector<JobPtr> jobs;
    JobWalk walk(jobs_, {.ownersOrAccounts = {account}});
    while (JobPtr job = walk.next()) {
        if (job->account == account && !job->isMember()) jobs.push_back(std::move(job));
    }
    return jobs;
}

void LeaseKeeper::requireIdle(const Lease& lease) const {
    const auto refuseFor = [&](std::string_view what) {
        fail(ErrorKind::WrongState, "{} cannot be freed, since it has {}; cancel that, or wait for its end",
             lease.account, what);
    };
    for (const auto& [job, count] : jobs_.unfinished()) {
        if (job->account == lease.account) refuseFor("the unfinished activity " + job->wholeId());
    }
    const std::shared_ptr<const Snapshot> snapshot = cluster_.snapshot();
    if (cluster_.isStale(snapshot->jobs))
        fail(ErrorKind::Unavailable, "{} cannot be freed while the scheduler does not list its jobs", lease.account);
    for (const OutsideJob& job : snapshot->jobs.value->others) {
        if (job.info.ownerName == lease.account && job.phase != Phase::Ended)
            refuseFor("the scheduler's job " + job.info.jobId);
    }
    for (const ReservationInfo& each : allReservations(*snapshot, clock_.time())) {
        if (each.owner == lease.account && !isOver(each.state)) refuseFor("the reservation " + each.reservationName);
    }
}

// The folders of those jobs and their arrays do not count, and nor does what release() removes.
void LeaseKeeper::requireNoStrayFiles(const std::string& account, const Strings& jobIds) const {
    const Path folder = settings_.jobsDir / account;
    const std::set<std::string_view> ids(jobIds.begin(), jobIds.end());
    Strings names;
    folders_.writeFor(account, [&] { names = folders_.as(account).list(folder); });
    for (const std::string& name : names) {
        if (name.starts_with(kShareMarker) || name == kDelegationsFolder || ids.contains(split(name, "_").front()))
            continue;
        fail(ErrorKind::WrongState,
             "{} cannot be freed while {} is there; remove that, or try again if it is being deleted", account,
             excerpt((folder / name).native(), 300));
    }
}

// Its holder may be calling meanwhile. What they could add in that time is looked for again as the lease ends.
void LeaseKeeper::release(const Lease& lease) {
    requireNoStrayFiles(lease.account, {});
    const auto isOfAccount = [&](const Delegator& each) { return each.account == lease.account; };
    delegations_.erase(isOfAccount);
    folders_.writeFor(lease.account, [&] {
        folders_.as(lease.account).remove(settings_.jobsDir / lease.account / kDelegationsFolder);
    });
    const auto isUnneeded = [&] {
        requireIdle(lease);
        return jobsOf(lease.account).empty() && !delegations_.hasAny(isOfAccount);
    };
    if (!site().leases().free(lease, isUnneeded))
        fail(ErrorKind::WrongState, "{} is in use just now; try again, or ban its holder first", lease.account);
}

Lease LeaseKeeper::free(const std::string& name) {
    Lease lease = leaseNamed(name);
    requireIdle(lease);
    Strings ids;
    for (const JobPtr& job : jobsOf(lease.account)) ids.push_back(job->id);
    requireNoStrayFiles(lease.account, ids);
    if (!ids.empty()) control_.remove(ids);
    release(lease);
    lease.deletedJobs = std::ssize(ids);
    return lease;
}

// A store that was restored from a backup does not know who has used the pools since. An account in which they have
// left something is leased to nobody in particular, so that it is freed with the usual care.
void LeaseKeeper::withholdUsedAccounts() {
    for (const std::string& account : site().poolAccounts()) {
        if (site().leases().freeAmong({account}) == 0) continue;
        folders_.post(account, "lease", [this, account] {
            try {
                const Strings names = folders_.as(account).list(settings_.jobsDir / account);
                if (std::ranges::any_of(names, [](const std::string& name) { return !name.starts_with(kShareMarker); }))
                    site().leases().take("(unknown)", {account}, /*mayLease=*/true);
            } catch (const Error& error) {
                log::debug("cannot tell whether the pool account {} has been used: {}", account, error.what());
            }
        });
    }
}

// Ended jobs are left to `retention`, so that an expiry never deletes anyone's files.
void LeaseKeeper::step() {
    if (authenticator_.site() == nullptr) return;
    if (!std::exchange(hasLookedAtVacant_, true)) withholdUsedAccounts();
    site().leases().saveUses();
    std::vector<Lease> unused = site().leases().all();
    std::erase_if(unused,
                  [&](const Lease& each) { return clock_.time() - each.lastUsed <= settings_.auth.leaseExpiry; });
    for (const Lease& lease : unused) {
        if (JobWalk(jobs_, {.ownersOrAccounts = {lease.account}}).next()) continue;
        folders_.post(lease.account, "lease", [this, lease] {
            try {
                requireIdle(lease);
                release(lease);
            } catch (const Error& error) {
                log::info("a lease has expired, but {}", error.what());
            }
        });
    }
}

}  // namespace gridgate
