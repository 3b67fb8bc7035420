// What queue health remembers about jobs and hosts.
#pragma once

#include <map>
#include <unordered_map>

#include "backends/backend.h"

namespace gridgate {

// The key of an incident or a diagnosis is an activity's id, or is made by one of these.
inline std::string outsideKey(const std::string& nativeId) {
    return "job " + nativeId;
}

inline std::string hostKey(const std::string& name) {
    return "host " + name;
}

// The state for which a diagnosis was made. A held job is Pending too.
struct Examined {
    JobStatus status;
    bool isHeld;

    bool operator==(const Examined&) const = default;
};

// The latest diagnosis of each job in the scheduler that is not Healthy, by key.
using Diagnoses = std::unordered_map<std::string, std::pair<Diagnosis, Examined>>;

// What has been done about a stuck job or a failing host. A job's incident lasts until the job ends, so that repairs
// and alarms are not repeated without end.
struct Incident {
    std::string key{};
    std::optional<Diagnosis> raised{};  // while it is stuck
    int64_t attempts = 0;
    std::optional<Time> lastAttempt{};
    std::string failure{};          // of that attempt
    std::vector<Diagnosis> told{};  // those for which an alarm has been raised

    static void members(auto& self, auto&& visit) {
        visit("Key", self.key);
        visit("Raised", self.raised);
        visit("Attempts", self.attempts);
        visit("LastAttempt", self.lastAttempt);
        visit("Failure", self.failure);
        visit("Told", self.told);
    }

    bool operator==(const Incident&) const = default;
};

using Incidents = std::map<std::string, Incident>;

// A host that gridgate has closed to new jobs, or was about to close.
struct DrainedHost {
    HostHandle host{};
    Diagnosis diagnosis = Diagnosis::MemoryFloor;
    std::string evidence{};
    Instant since{};

    static void members(auto& self, auto&& visit) {
        visit("Host", self.host);
        visit("Diagnosis", self.diagnosis);
        visit("Evidence", self.evidence);
        visit("Since", self.since);
    }

    std::string note() const {
        return std::string(kClosedByUs) + (diagnosis == Diagnosis::MemoryFloor ? "memory floor" : "jobs fail here");
    }

    bool operator==(const DrainedHost&) const = default;
};

using DrainedHosts = std::map<std::string, DrainedHost>;  // by host

}  // namespace gridgate
