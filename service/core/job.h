// A job as the service keeps it. Its JSDL document stays in the store.
#pragma once

#include <memory>

#include "model/info.h"

namespace gridgate {

struct Job {
    std::string id;
    int64_t sequence = 0;  // order of arrival
    int64_t revision = 0;  // of its last change
    std::string owner;     // an identity
    std::string account;
    std::string key;  // the idempotency key, if any
    std::string folder;
    std::string name;
    std::string description;
    std::string queue;
    std::string reservation;
    std::optional<Seconds> wallTime;
    Time accepted;

    SubState subState = SubState::Accepted;
    bool attempted = false;  // the scheduler may have been given it
    bool hasRun = false;
    std::string nativeId;
    std::string nativeState;
    JobStatus status = JobStatus::Pending;
    std::string reason;
    Strings hosts;
    std::optional<Time> started;
    std::optional<Time> ended;
    std::optional<Outcome> outcome;
    std::optional<int64_t> exitCode;
    std::optional<int64_t> signal;
    std::optional<Seconds> cpuTime;

    static void members(auto& self, auto&& visit) {
        visit("Id", self.id);
        visit("Sequence", self.sequence);
        visit("Revision", self.revision);
        visit("Owner", self.owner);
        visit("Account", self.account);
        visit("Key", self.key);
        visit("Folder", self.folder);
        visit("Name", self.name);
        visit("Description", self.description);
        visit("Queue", self.queue);
        visit("Reservation", self.reservation);
        visit("WallTime", self.wallTime);
        visit("Accepted", self.accepted);
        visit("SubState", self.subState);
        visit("Attempted", self.attempted);
        visit("HasRun", self.hasRun);
        visit("NativeId", self.nativeId);
        visit("NativeState", self.nativeState);
        visit("Status", self.status);
        visit("Reason", self.reason);
        visit("Hosts", self.hosts);
        visit("Started", self.started);
        visit("Ended", self.ended);
        visit("Outcome", self.outcome);
        visit("ExitCode", self.exitCode);
        visit("Signal", self.signal);
        visit("CpuTime", self.cpuTime);
    }

    bool awaitsSubmission() const { return subState == SubState::Accepted || subState == SubState::Submitting; }
    bool isEnded() const { return subState == SubState::Ended; }

    bool operator==(const Job&) const = default;
};

// A job is never changed in place, so threads may share it, and a different pointer means that it has moved on.
using JobPtr = std::shared_ptr<const Job>;

ActivityState activityStateOf(const Job& job);

JobInfo infoOf(const Job& job);

}  // namespace gridgate
