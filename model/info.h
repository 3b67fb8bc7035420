// The four Info documents. What is unknown is left empty, and is then left out of replies.
//
// members() calls visit(name, member) for each member in document order. XML and JSON derive from it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/diagnosis.h"
#include "model/labels.h"
#include "model/size.h"
#include "model/states.h"
#include "model/time.h"

namespace gridgate {

struct ResourceUse {
    std::string name{};
    std::optional<double> total{};
    std::optional<double> used{};

    static void members(auto& self, auto&& visit) {
        visit("Name", self.name);
        visit("Total", self.total);
        visit("Used", self.used);
    }

    bool operator==(const ResourceUse&) const = default;
};

struct NamedValue {
    std::string name{};
    std::string value{};

    static void members(auto& self, auto&& visit) {
        visit("Name", self.name);
        visit("Value", self.value);
    }

    bool operator==(const NamedValue&) const = default;
};

struct HostSlots {
    std::string hostName{};
    std::optional<int64_t> slots{};

    static void members(auto& self, auto&& visit) {
        visit("HostName", self.hostName);
        visit("Slots", self.slots);
    }

    bool operator==(const HostSlots&) const = default;
};

// A host's GPUs of one model.
struct GpuUse {
    std::string model{};  // in the scheduler's words; empty if it names none
    std::optional<int64_t> total{};
    std::optional<int64_t> used{};

    static void members(auto& self, auto&& visit) {
        visit("Model", self.model);
        visit("Total", self.total);
        visit("Used", self.used);
    }

    bool operator==(const GpuUse&) const = default;
};

// One of a scheduler's rules on who may use a queue. An account passes if it is not denied, and if it is allowed or
// nobody is. Groups are Unix groups.
struct AccessList {
    Strings allowedUsers{};
    Strings allowedGroups{};
    Strings deniedUsers{};
    Strings deniedGroups{};

    bool operator==(const AccessList&) const = default;
};

constexpr std::string_view kEveryQueue = "*";

struct HostInfo {
    static constexpr const char* kName = "HostInfo";

    std::string hostName;
    std::string cpuArch;
    std::string osName;
    HostState state = HostState::unknown;
    std::optional<int64_t> cpuCount;
    std::optional<int64_t> usedCpuCount;
    std::optional<int64_t> reservedCpuCount;
    std::optional<int64_t> cpuSpeed;       // hertz
    std::optional<double> cpuUtilization;  // 0 to 1
    std::optional<double> queueLength15S;
    std::optional<double> queueLength1M;
    std::optional<double> queueLength15M;
    std::optional<double> pagingActivity;
    std::optional<Bytes> freeMemory;
    std::optional<Bytes> freeSwap;
    std::optional<Bytes> freeFilesystem;
    std::optional<Bytes> totalMemory;
    std::optional<Bytes> totalSwap;
    std::optional<Bytes> totalFilesystem;
    Strings jobs;
    Strings queues;
    std::vector<ResourceUse> additionalResources;
    std::optional<Occupancy> occupancy;
    std::optional<Bytes> reservedMemory;
    std::string nativeState;
    std::string reason;
    Strings features;  // what a job can ask for as a NodeProperty
    std::vector<GpuUse> gpus;

    // Not members. A backend gives these where they do not follow from the host's totals.
    std::optional<int64_t> mostCpusForAJob;
    std::optional<Bytes> mostMemoryForAJob;
    std::optional<Bytes> unreservedMemory;
    Strings pausedQueues;   // closed here by a calendar or for maintenance, and by nothing else
    bool isHidden = false;  // the scheduler may give it jobs, but tells only its name. No caller is shown it.

    std::optional<Bytes> memoryLeft() const {
        if (unreservedMemory || !totalMemory || !reservedMemory) return unreservedMemory;
        return Bytes{std::max<int64_t>(totalMemory->count - reservedMemory->count, 0)};
    }

    static void members(auto& self, auto&& visit) {
        visit("HostName", self.hostName);
        visit("CpuArch", self.cpuArch);
        visit("OSName", self.osName);
        visit("State", self.state);
        visit("CpuCount", self.cpuCount);
        visit("UsedCpuCount", self.usedCpuCount);
        visit("ReservedCpuCount", self.reservedCpuCount);
        visit("CpuSpeed", self.cpuSpeed);
        visit("CpuUtilization", self.cpuUtilization);
        visit("QueueLength15S", self.queueLength15S);
        visit("QueueLength1M", self.queueLength1M);
        visit("QueueLength15M", self.queueLength15M);
        visit("PagingActivity", self.pagingActivity);
        visit("FreeMemory", self.freeMemory);
        visit("FreeSwap", self.freeSwap);
        visit("FreeFilesystem", self.freeFilesystem);
        visit("TotalMemory", self.totalMemory);
        visit("TotalSwap", self.totalSwap);
        visit("TotalFilesystem", self.totalFilesystem);
        visit("Jobs", self.jobs);
        visit("Queues", self.queues);
        visit("AdditionalResources", self.additionalResources);
        visit("Occupancy", self.occupancy);
        visit("ReservedMemory", self.reservedMemory);
        visit("NativeState", self.nativeState);
        visit("Reason", self.reason);
        visit("Features", self.features);
        visit("Gpus", self.gpus);
    }

    bool operator==(const HostInfo&) const = default;
};

struct JobInfo {
    static constexpr const char* kName = "JobInfo";

    std::string jobId;  // the scheduler's
    std::string jobName;
    std::string ownerName;
    JobStatus jobStatus = JobStatus::Unknown;
    std::string queueName;
    std::string reservationId;
    std::string description;
    std::optional<Time> submissionTime;
    std::optional<Time> startTime;
    std::optional<Time> endTime;
    std::optional<Time> estStartTime;
    std::optional<Time> estEndTime;
    Strings executionHosts;
    std::optional<Bytes> memUsage;
    std::optional<Seconds> cpuTime;
    std::string activityId;
    std::optional<ActivityState> activityState;
    std::optional<SubState> subState;
    std::optional<Outcome> outcome;
    std::optional<int64_t> exitCode;
    std::optional<int64_t> signal;
    std::string nativeState;
    std::string reason;
    std::string diagnosis;
    std::string project;
    std::optional<int64_t> requestedCpus;
    std::optional<int64_t> requestedHosts;
    std::optional<Bytes> requestedMemory;
    std::optional<Seconds> requestedWallTime;
    std::optional<Time> expiryTime;  // when its files and its record will be removed
    Labels labels;
    std::string identity;
    std::optional<bool> isDeleting;  // never false
    std::optional<int64_t> requestedGpus;
    std::string requestedGpuModel;
    std::optional<int64_t> memberCount;  // only of a sweep
    Strings after;
    Strings afterAny;
    std::string rerunOf;
    std::string vo;

    // Not members. A backend gives what a waiting job asks for where its scheduler would not say that it is too much.
    // The local backend also gives what a running job has.
    Cause cause = Cause::Unstated;
    std::optional<int32_t> askedCpus;
    std::optional<Bytes> askedMemory;
    std::optional<Seconds> askedTime;
    std::string dependencies;  // the jobs that it waits for, in the scheduler's words

    bool isSweep() const { return memberCount.has_value(); }
    bool hasLeftQueue() const { return jobStatus == JobStatus::Done || subState == SubState::StagingOut; }

    static void members(auto& self, auto&& visit) {
        visit("JobID", self.jobId);
        visit("JobName", self.jobName);
        visit("OwnerName", self.ownerName);
        visit("JobStatus", self.jobStatus);
        visit("QueueName", self.queueName);
        visit("ReservationID", self.reservationId);
        visit("Description", self.description);
        visit("SubmissionTime", self.submissionTime);
        visit("StartTime", self.startTime);
        visit("EndTime", self.endTime);
        visit("EstStartTime", self.estStartTime);
        visit("EstEndTime", self.estEndTime);
        visit("ExecutionHosts", self.executionHosts);
        visit("MemUsage", self.memUsage);
        visit("CpuTime", self.cpuTime);
        visit("ActivityID", self.activityId);
        visit("ActivityState", self.activityState);
        visit("SubState", self.subState);
        visit("Outcome", self.outcome);
        visit("ExitCode", self.exitCode);
        visit("Signal", self.signal);
        visit("NativeState", self.nativeState);
        visit("Reason", self.reason);
        visit("Diagnosis", self.diagnosis);
        visit("Project", self.project);
        visit("RequestedCpus", self.requestedCpus);
        visit("RequestedHosts", self.requestedHosts);
        visit("RequestedMemory", self.requestedMemory);
        visit("RequestedWallTime", self.requestedWallTime);
        visit("ExpiryTime", self.expiryTime);
        visit("Labels", self.labels);
        visit("Identity", self.identity);
        visit("Deleting", self.isDeleting);
        visit("RequestedGpus", self.requestedGpus);
        visit("RequestedGpuModel", self.requestedGpuModel);
        visit("Members", self.memberCount);
        visit("After", self.after);
        visit("AfterAny", self.afterAny);
        visit("RerunOf", self.rerunOf);
        visit("Vo", self.vo);
    }

    bool operator==(const JobInfo&) const = default;
};

struct QueueInfo {
    static constexpr const char* kName = "QueueInfo";
    static constexpr const char* kDraining = "Draining";  // in additionalInfo, with whom it is drained for

    std::string queueName;
    std::optional<int64_t> queuePriority;
    std::optional<bool> queueEnabled;
    std::optional<int64_t> maxJobs;
    std::optional<int64_t> pendingJobs;
    std::optional<int64_t> runningJobs;
    Strings jobIds;
    std::optional<bool> isDefault;
    std::optional<Seconds> walltime;
    std::vector<NamedValue> additionalInfo;

    // These are not members of the document.
    std::optional<Seconds> defaultWalltime;  // what a job without a limit gets, if less than the most
    std::optional<int64_t> leastHosts;       // of one job
    std::optional<int64_t> mostCpusOnAHost;
    std::vector<AccessList> accessLists;  // an account must pass each; rules that name no Unix accounts are left out

    static void members(auto& self, auto&& visit) {
        visit("QueueName", self.queueName);
        visit("QueuePriority", self.queuePriority);
        visit("QueueEnabled", self.queueEnabled);
        visit("MaxJobs", self.maxJobs);
        visit("PendingJobs", self.pendingJobs);
        visit("RunningJobs", self.runningJobs);
        visit("JobIDs", self.jobIds);
        visit("IsDefault", self.isDefault);
        visit("Walltime", self.walltime);
        visit("AdditionalInfo", self.additionalInfo);
    }

    bool operator==(const QueueInfo&) const = default;
};

struct ReservationInfo {
    static constexpr const char* kName = "ReservationInfo";

    std::string reservationName;  // the scheduler's id
    std::string type = "ar";
    std::optional<Time> startTime;
    std::optional<Time> endTime;
    std::string owner;
    std::vector<HostSlots> resources;
    std::string label;  // the name that was asked for
    Strings users;
    Strings groups;
    ReservationState state = ReservationState::Waiting;

    // No scheduler lists these. They come from gridgate's own record.
    std::string queue;
    std::optional<int64_t> gpus;
    std::string gpuModel;
    Strings identities;
    std::optional<Time> lapseTime;  // while it is provisional
    std::string key;                // only if it was made as a provisional one

    Bytes bookedMemory;  // not a member; only the local backend books any

    static void members(auto& self, auto&& visit) {
        visit("ReservationName", self.reservationName);
        visit("Type", self.type);
        visit("StartTime", self.startTime);
        visit("EndTime", self.endTime);
        visit("Owner", self.owner);
        visit("Resources", self.resources);
        visit("Label", self.label);
        visit("Users", self.users);
        visit("Groups", self.groups);
        visit("State", self.state);
        visit("Queue", self.queue);
        visit("Gpus", self.gpus);
        visit("GpuModel", self.gpuModel);
        visit("Identities", self.identities);
        visit("LapseTime", self.lapseTime);
        visit("IdempotencyKey", self.key);
    }

    // Nothing if that of any host is unknown.
    std::optional<int64_t> totalSlots() const {
        int64_t total = 0;
        for (const HostSlots& host : resources) {
            if (!host.slots) return std::nullopt;
            total += *host.slots;
        }
        return resources.empty() ? std::nullopt : std::optional(total);
    }

    bool operator==(const ReservationInfo&) const = default;
};

template <class Info>
struct Listing {
    Time timestamp{};  // when the scheduler was read
    bool stale = false;
    std::vector<Info> records{};

    static void members(auto& self, auto&& visit) {
        visit("Timestamp", self.timestamp);
        visit("Stale", self.stale);
        visit(Info::kName, self.records);
    }
};

// Has the ActivityID, or for a job that was submitted outside gridgate, the JobID.
struct RemovedJob {
    std::string activityId{};
    std::string jobId{};

    static void members(auto& self, auto&& visit) {
        visit("ActivityID", self.activityId);
        visit("JobID", self.jobId);
    }

    bool operator==(const RemovedJob&) const = default;
};

// The reply to a request for jobs that has a Paging.
struct JobPage {
    Listing<JobInfo> listing{};
    std::vector<RemovedJob> removed{};
    std::string cursor{};
    bool more = false;

    static void members(auto& self, auto&& visit) {
        Listing<JobInfo>::members(self.listing, visit);
        visit("Removed", self.removed);
        visit("Cursor", self.cursor);
        visit("More", self.more);
    }
};

struct Paging {
    std::optional<int64_t> limit{};
    std::optional<std::string> changedSince{};  // empty for all jobs
    std::optional<Seconds> wait{};              // for a change, if the page would be empty

    static void members(auto& self, auto&& visit) {
        visit("Limit", self.limit);
        visit("ChangedSince", self.changedSince);
        visit("Wait", self.wait);
    }

    bool isAsked() const { return limit || changedSince; }
};

// A record must match one value from each list that has any. For labels, it must match one value of each name.
struct InfoFilter {
    Strings names{};
    Strings owners{};
    Strings states{};
    Strings queues{};
    Strings sweeps{};  // this and the rest are for jobs only
    Strings labels{};  // NAME=VALUE, or NAME for any value
    Strings identities{};
    std::optional<Time> since{};  // submitted from then
    std::optional<Time> until{};  // and before then
    Strings prefixes{};           // of activity ids

    static void members(auto& self, auto&& visit) {
        visit("Name", self.names);
        visit("Owner", self.owners);
        visit("State", self.states);
        visit("Queue", self.queues);
        visit("Sweep", self.sweeps);
        visit("Label", self.labels);
        visit("Identity", self.identities);
        visit("Since", self.since);
        visit("Until", self.until);
        visit("Prefix", self.prefixes);
    }

    bool operator==(const InfoFilter&) const = default;
};

}  // namespace gridgate
