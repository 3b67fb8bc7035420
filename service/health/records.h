// What queue health remembers about jobs and hosts.
#pragma once

#include <map>
#include <unordered_map>

#include "backends/backend.h"

namespace gridgate {

// A job goes by its activity id, or by one of these.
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

// Of the scheduler's jobs that are not Healthy.
using Diagnoses = std::unordered_map<std::string, std::pair<Diagnosis, Examined>>;

// It is opened when a job gets stuck, and lasts until the job ends, so that nothing is tried or told without end.
struct Case {
    std::string key{};
    std::optional<Diagnosis> raised{};  // while it is stuck
    int64_t attempts = 0;
    std::optional<Time> lastAttempt{};
    std::string failure{};  // of that attempt
    std::vector<Diagnosis> told{};

    static void members(auto& self, auto&& visit) {
        visit("Key", self.key);
        visit("Raised", self.raised);
        visit("Attempts", self.attempts);
        visit("LastAttempt", self.lastAttempt);
        visit("Failure", self.failure);
        visit("Told", self.told);
    }

    bool operator==(const Case&) const = default;
};

using Cases = std::map<std::string, Case>;

// A host that gridgate has closed, or was about to.
struct Closure {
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

    bool operator==(const Closure&) const = default;
};

using Closures = std::map<std::string, Closure>;  // by host

}  // namespace gridgate
