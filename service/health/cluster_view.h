// The hosts, queues and reservations of one snapshot, summed up for the rules. For one thread.
#pragma once

#include "service/cluster/cluster.h"
#include "service/cluster/host_list.h"

namespace gridgate::health {

// What a job needs of each host that it runs on, and which hosts it may have.
struct Need {
    std::string queue;  // empty for any
    Strings candidates;
    int64_t cpus = 1;
    Bytes memory{};
    int64_t gpus = 0;  // 0 too if a job's GPUs are fewer than the hosts that it may be spread over
    std::string gpuModel{};

    bool operator<(const Need& other) const {
        return std::tie(cpus, memory.count, gpus, queue, candidates, gpuModel) <
               std::tie(other.cpus, other.memory.count, other.gpus, other.queue, other.candidates, other.gpuModel);
    }
};

// How many of the CPUs that are free now will still be, once a reservation has begun.
struct Squeeze {
    const ReservationInfo* reservation;
    int64_t cpusLeft;
};

// How the hosts that a job may have stand towards its need. A size that no host tells is zero.
struct Outlook {
    int64_t hosts = 0;
    int64_t mostCpus = 0;
    int64_t allCpus = 0;
    Bytes mostMemory{};
    Bytes allMemory{};
    bool hasOneClosedByUs = false;
    std::map<std::string, int64_t> gpusByModel{};
    int64_t mostGpus = 0;  // this and the other counts of GPUs are of those that may be of the need's model
    int64_t allGpus = 0;

    // Of those that are large enough.
    int64_t paused = 0;
    int64_t offline = 0;
    const HostInfo* anOfflineHost = nullptr;
    int64_t up = 0;
    int64_t cpusUp = 0;
    int64_t gpusUp = 0;

    // Of those that are up, too.
    int64_t shortOfMemory = 0;
    const HostInfo* leastShort = nullptr;  // with CPUs to spare, if any such has
    int64_t cpusFree = 0;                  // on those with enough of both
    int64_t suspendedJobs = 0;
    int64_t gpusFree = 0;                                       // any whose use is not listed count as free
    int64_t gpusFreeForIt = 0;                                  // on the hosts that have enough of them free
    std::unordered_map<const HostInfo*, int64_t> freeByHost{};  // what cpusFree is the sum of
    std::optional<std::vector<Squeeze>> squeezes{};             // filled in when first needed
};

class ClusterView {
public:
    // Takes the cluster's latest snapshot, and keeps no way back to the cluster.
    ClusterView(const Settings& settings, const Cluster& cluster, Time now);
    ClusterView(const ClusterView&) = delete;

    const Settings& settings;
    const Capabilities& capabilities;
    const std::shared_ptr<const Snapshot> snapshot;
    const bool areJobsStale;
    const Time now;

    const HostInfo* host(const std::string& name) const { return index_.find(name); }
    const QueueInfo* queue(const std::string& name) const;
    const ReservationInfo* reservation(const std::string& name) const;

    // The hosts are gone through once for all the jobs that have the same need.
    const Outlook& outlookFor(const Need& need);

    // The first reservation to come that leaves a job with this need fewer than `cpus` of those that are free now.
    // Null if there is none.
    const ReservationInfo* reservationInTheWay(const Need& need, int64_t cpus);

    // Whether that account has no job on the hosts, and has had none for long enough that the scheduler has noticed.
    bool isIdle(const std::string& account) const { return !busyAccounts_.contains(account); }

    // The same for everyone, those whose jobs the scheduler does not show included.
    bool isIdle() const;

    // Whether a host that lists no GPUs can be taken to have none.
    bool knowsGpus() const { return knowsGpus_; }

    // An open queue that the site offers, and that `suits`; empty if there is none.
    std::string otherQueue(const std::string& present, const std::function<bool(const QueueInfo&)>& suits) const;

private:
    std::vector<Squeeze> squeezesOf(const Need& need, const Outlook& outlook) const;
    void count(const HostInfo& host, const Need& need, Outlook& outlook);

    std::vector<HostInfo> hosts_;
    HostIndex index_;
    std::vector<ReservationInfo> reservations_;
    std::unordered_map<const HostInfo*, int64_t> suspended_;
    std::map<Need, Outlook> outlooks_;
    std::set<std::string> busyAccounts_;
    bool knowsGpus_;
};

// A host that does not tell has as many as anyone wants.
int64_t freeCpusOf(const HostInfo& host);

}  // namespace gridgate::health
