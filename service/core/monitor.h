// The four Info lists, joined from the snapshot and the job table, as one viewer may see them. It never reaches the
// scheduler. Threads may share it. A bad filter, or a list that has never been read, is thrown as Error.
#pragma once

#include "model/record.h"
#include "service/core/context.h"

namespace gridgate {

using JobStream = Listing<JobInfo, Streamed<JobInfo>>;

// Without their jobs.
std::vector<QueueInfo> offeredQueues(const Snapshot& snapshot, const Settings& settings);

class Monitor {
public:
    explicit Monitor(const Context& context) : context_(context) {}

    Listing<HostInfo> hosts(const InfoFilter& filter = {}, const Caller& viewer = Caller::theService()) const;
    Listing<JobInfo> jobs(const InfoFilter& filter = {}, const Caller& viewer = Caller::theService()) const;
    JobStream streamJobs(const InfoFilter& filter, const Caller& viewer) const;
    JobPage jobPage(const InfoFilter& filter, const Paging& paging, const Caller& viewer) const;
    Listing<QueueInfo> queues(const InfoFilter& filter = {}, const Caller& viewer = Caller::theService()) const;
    Listing<ReservationInfo> reservations(const InfoFilter& filter = {},
                                          const Caller& viewer = Caller::theService()) const;

    // While this stays the same, so do the lists of hosts; and, `withJobs`, those of jobs and queues.
    std::string version(bool withJobs) const;

private:
    template <class Info, class T>
    Listing<Info> listing(const Reading<T>& reading, std::vector<Info> records,
                          const std::function<bool(const Info&)>& matches = {}) const;

    std::shared_ptr<const Snapshot> surveyed() const;

    const Context& context_;
};

}  // namespace gridgate
