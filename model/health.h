// The documents about the health of jobs and hosts. Like the Info documents, they list their members once.
#pragma once

#include "model/info.h"

namespace gridgate {

struct Explanation {
    std::string activityId;
    std::string jobId;
    SubState subState = SubState::Ended;
    std::optional<Time> since;  // when it entered that state
    std::string diagnosis;
    bool stuck = false;  // a trouble that has lasted for its rule's age
    Strings evidence;    // the first is the finding, with its numbers
    std::string advice;
    std::string repair;  // what gridgate does or would do about it, or why it cannot
    std::optional<YieldStage> yield;
    bool stale = false;

    static void members(auto& self, auto&& visit) {
        visit("ActivityID", self.activityId);
        visit("JobID", self.jobId);
        visit("SubState", self.subState);
        visit("Since", self.since);
        visit("Diagnosis", self.diagnosis);
        visit("Stuck", self.stuck);
        visit("Evidence", self.evidence);
        visit("Advice", self.advice);
        visit("Repair", self.repair);
        visit("Yield", self.yield);
        visit("Stale", self.stale);
    }
};

struct LoggedEvent {
    Time time{};
    std::string text{};

    static void members(auto& self, auto&& visit) {
        visit("Time", self.time);
        visit("Text", self.text);
    }
};

struct EventLog {
    std::vector<LoggedEvent> events{};

    static void members(auto& self, auto&& visit) { visit("Event", self.events); }
};

// The unfinished jobs that share a diagnosis. The words are about the example.
struct JobGroup {
    std::string diagnosis{};
    int64_t count = 0;
    int64_t stuck = 0;
    std::string example{};
    std::string evidence{};
    std::string advice{};
    std::string repair{};

    static void members(auto& self, auto&& visit) {
        visit("Diagnosis", self.diagnosis);
        visit("Count", self.count);
        visit("Stuck", self.stuck);
        visit("Example", self.example);
        visit("Evidence", self.evidence);
        visit("Advice", self.advice);
        visit("Repair", self.repair);
    }
};

struct HostFinding {
    std::string hostName{};
    std::string diagnosis{};
    std::string evidence{};
    std::string repair{};

    static void members(auto& self, auto&& visit) {
        visit("HostName", self.hostName);
        visit("Diagnosis", self.diagnosis);
        visit("Evidence", self.evidence);
        visit("Repair", self.repair);
    }
};

struct HealthSummary {
    Time timestamp{};  // of the last examination
    bool stale = false;
    HealthMode mode = HealthMode::off;
    int64_t unfinished = 0;
    int64_t stuck = 0;
    std::vector<JobGroup> groups{};
    std::vector<HostFinding> hosts{};
    std::optional<int64_t> undelivered{};  // these two are for admins and monitors
    std::string deliveryFailure{};
    Strings draining{};

    static void members(auto& self, auto&& visit) {
        visit("Timestamp", self.timestamp);
        visit("Stale", self.stale);
        visit("Mode", self.mode);
        visit("Unfinished", self.unfinished);
        visit("Stuck", self.stuck);
        visit("JobGroup", self.groups);
        visit("HostFinding", self.hosts);
        visit("Undelivered", self.undelivered);
        visit("DeliveryFailure", self.deliveryFailure);
        visit("Draining", self.draining);
    }
};

}  // namespace gridgate
