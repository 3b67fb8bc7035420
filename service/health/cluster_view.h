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

    bool operator<(const Need& other) const {
        return std::tie(cpus, memory.count, queue, candidates) <
               std::tie(other.cpus, other.memory.count, other.queue, other.candidates);
    }
};

// How the hosts that a job may have stand towards its need. A size that no host tells is zero.
struct Outlook {
    int64_t hosts = 0;
    int64_t mostCpus = 0;
    int64_t allCpus = 0;
    Bytes mostMemory{};
    Bytes allMemory{};
    bool hasOneClosedByUs = false;

    // Of those that are large enough.
    int64_t paused = 0;
    int64_t offline = 0;
    const HostInfo* anOfflineHost = nullptr;
    int64_t up = 0;
    int64_t cpusUp = 0;

    // Of those that are up, too.
    int64_t shortOfMemory = 0;
    const HostInfo* leastShort = nullptr;  // with CPUs to spare, if any such has
    int64_t cpusFree = 0;                  // on those with enough of both
    int64_t suspendedJobs = 0;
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

    // An open queue that the site offers, and that `suits`; empty if there is none.
    std::string otherQueue(const std::string& present, const std::function<bool(const QueueInfo&)>& suits) const;

private:
    void count(const HostInfo& host, const Need& need, Outlook& outlook);

    std::vector<HostInfo> hosts_;
    HostIndex index_;
    std::vector<ReservationInfo> reservations_;
    std::unordered_map<const HostInfo*, int64_t> suspended_;
    std::map<Need, Outlook> outlooks_;
};

// A host that does not tell has as many as anyone wants.
int64_t freeCpusOf(const HostInfo& host);

}  // namespace gridgate::health
