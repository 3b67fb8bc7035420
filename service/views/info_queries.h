// The four Info lists, as one viewer may see them. They are joined from the latest snapshot and the job table, and
// never reach the scheduler. Threads may share it.
//
// A bad filter is thrown as an Invalid Error. Hosts and queues that the scheduler has never listed are thrown as an
// Unavailable Error, since an empty list would be a lie.
#pragma once

#include "model/record.h"
#include "service/jobs/drains.h"
#include "service/views/job_changes.h"
#include "service/views/reservation_rights.h"

namespace gridgate {

struct JobStream {
    Listing<JobInfo> heading;  // without records
    JobSource next;
};

// The queues that the site offers to anyone, without their jobs.
std::vector<QueueInfo> offeredQueues(const Snapshot& snapshot, const Settings& settings);

// Those of them that a member of that VO, or of none, may name. The one that their jobs go to is the default.
std::vector<QueueInfo> queuesOpenTo(const std::string& vo, const Snapshot& snapshot, const Settings& settings);

// Whether the account passes the queue's access lists.
bool mayUse(const Account& account, const QueueInfo& queue);

class InfoQueries {
public:
    InfoQueries(const Settings& settings, const TimeSource& clock, const JobTable& jobs, const Cluster& cluster,
                const JobLister& lister, const JobChanges& changes, const ReservationRights& rights,
                const Drains& drains)
        : settings_(settings),
          clock_(clock),
          jobs_(jobs),
          cluster_(cluster),
          lister_(lister),
          changes_(changes),
          rights_(rights),
          drains_(drains) {}

    Listing<HostInfo> hosts(const InfoFilter& filter = {}, const Caller& viewer = Caller::theService()) const;
    Listing<JobInfo> jobs(const InfoFilter& filter = {}, const Caller& viewer = Caller::theService()) const;
    Listing<QueueInfo> queues(const InfoFilter& filter = {}, const Caller& viewer = Caller::theService()) const;
    Listing<ReservationInfo> reservations(const InfoFilter& filter = {},
                                          const Caller& viewer = Caller::theService()) const;

    // The same as jobs(), but each record is made only when it is asked for.
    JobStream streamJobs(const InfoFilter& filter, const Caller& viewer) const;

    // See JobLister::forEachUnfinished().
    void forEachUnfinished(const std::function<void(const JobInfo&, int64_t)>& visit) const {
        lister_.forEachUnfinished(*cluster_.snapshot(), visit);
    }

    // See JobChanges::page().
    JobPage jobPage(const InfoFilter& filter, const Paging& paging, const Caller& viewer) const;

    // While this text stays the same, so does the list of hosts. With `withJobs`, so do those of jobs and queues.
    std::string version(bool withJobs) const;

private:
    template <class Info, class T>
    Listing<Info> listing(const Reading<T>& reading, std::vector<Info> records,
                          const std::function<bool(const Info&)>& matches = {}) const;
    std::shared_ptr<const Snapshot> polledSnapshot() const;

    const Settings& settings_;
    const TimeSource& clock_;
    const JobTable& jobs_;
    const Cluster& cluster_;
    const JobLister& lister_;
    const JobChanges& changes_;
    const ReservationRights& rights_;
    const Drains& drains_;
};

}  // namespace gridgate
