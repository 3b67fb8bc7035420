// Closes hosts that are short of memory or fail their jobs, and reopens those, and only those, that it closed.
// For one thread.
#pragma once

#include "model/health.h"
#include "service/cluster/cluster.h"
#include "service/cluster/host_list.h"
#include "service/store/store.h"

namespace gridgate::health {

class HostDrainer {
public:
    HostDrainer(const Settings& settings, const TimeSource& clock, Store& store, Cluster& cluster);

    // Closes and reopens hosts as health.mode allows, and gives what it has found. `failing` has the evidence against
    // hosts, by their short names. The snapshot must be fresh.
    std::vector<HostFinding> step(const Snapshot& snapshot, const std::map<std::string, std::string>& failing);

    // Whether the last command for it failed.
    bool hasTroubleWith(const std::string& host) const { return failures_.contains(host); }

private:
    struct Round;

    void review(const HostInfo& host, const DrainedHost& drained, Round& round);
    void consider(const HostInfo& host, Round& round);
    std::optional<std::string> obstacleTo(Diagnosis diagnosis, const HostInfo& host, const Round& round) const;
    void send(const Round& round);
    void note(const std::string& host, std::string_view deed, const Status& result);
    void publish() const;

    const Settings& settings_;
    const TimeSource& clock_;
    Store& store_;
    Cluster& cluster_;
    DrainedHosts drained_;
    std::map<std::string, Moment> backoffUntil_;  // after a command has failed, or a person has reopened it
    std::map<std::string, std::string> failures_;
    Moment lastCommand_{};
};

}  // namespace gridgate::health
