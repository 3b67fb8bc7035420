// What the local scheduler knows of a job and of a reservation.
#pragma once

#include "backends/backend.h"
#include "system/process_family.h"

namespace gridgate::local {

constexpr const char* kIdVariable = "GRIDGATE_JOB_ID";
constexpr const char* kGpusVariable = "GRIDGATE_GPUS";

// CPU slots and memory: a need, or a capacity.
struct Room {
    int64_t cpus = 0;
    Bytes memory{};

    static void members(auto& self, auto&& visit) {
        visit("Cpus", self.cpus);
        visit("Memory", self.memory);
    }
};

GRIDGATE_NAMED_ENUM(LocalState, queued, held, running, suspended, ended)

struct LocalJob {
    int64_t id = 0;
    std::string tag;
    std::string name;
    std::string owner;
    std::string queue;
    std::string reservation;
    std::string folder;
    Room need;
    std::optional<int64_t> gpuCount;
    std::string gpuModel;
    std::optional<Seconds> wallTime;
    std::optional<Seconds> cpuTimeLimit;
    std::optional<Bytes> memoryLimit;
    bool rerunnable = false;

    LocalState state = LocalState::queued;
    Instant submitted;
    std::optional<Instant> started;
    std::optional<Instant> ended;
    ProcessIdentity leader;
    std::vector<int64_t> gpus;       // their numbers. The job has them only while it takes room.
    std::optional<Outcome> verdict;  // set when the scheduler, not the program, ends the job
    std::optional<Instant> killAt;   // when SIGKILL follows SIGTERM
    bool isRequeuing = false;        // it is held once its processes have gone
    std::optional<int64_t> waitStatus;
    std::string reason;

    // The rest is not stored.
    Cause cause = Cause::Unstated;  // of a wait
    std::optional<Instant> estimatedStart;
    std::optional<Usage> usage;
    Moment steadyStart;
    Moment steadyKillAt;
    bool isStarting = false;   // it is queued, and its folder is being checked
    bool isUnsettled = false;  // its processes have gone without a status, and its folder has not been read yet

    static void members(auto& self, auto&& visit) {
        visit("Id", self.id);
        visit("Tag", self.tag);
        visit("Name", self.name);
        visit("Owner", self.owner);
        visit("Queue", self.queue);
        visit("Reservation", self.reservation);
        visit("Folder", self.folder);
        visit("Need", self.need);
        visit("GpuCount", self.gpuCount);
        visit("GpuModel", self.gpuModel);
        visit("WallTime", self.wallTime);
        visit("CpuTimeLimit", self.cpuTimeLimit);
        visit("MemoryLimit", self.memoryLimit);
        visit("Rerunnable", self.rerunnable);
        visit("State", self.state);
        visit("Submitted", self.submitted);
        visit("Started", self.started);
        visit("Ended", self.ended);
        visit("Leader", self.leader);
        visit("Gpus", self.gpus);
        visit("Verdict", self.verdict);
        visit("KillAt", self.killAt);
        visit("Requeuing", self.isRequeuing);
        visit("WaitStatus", self.waitStatus);
        visit("Reason", self.reason);
    }

    bool hasProcesses() const { return state == LocalState::running || state == LocalState::suspended; }
    bool takesRoom() const { return isStarting || (hasProcesses() && !isUnsettled); }
};

struct LocalReservation {
    std::string id;
    std::string tag;
    std::string owner;
    Time start;
    Time end;
    Room room;  // with no memory, its jobs compete with all others for memory
    Strings users;
    Strings groups;

    static void members(auto& self, auto&& visit) {
        visit("Id", self.id);
        visit("Tag", self.tag);
        visit("Owner", self.owner);
        visit("Start", self.start);
        visit("End", self.end);
        visit("Room", self.room);
        visit("Users", self.users);
        visit("Groups", self.groups);
    }
};

using LocalJobs = std::map<int64_t, LocalJob>;
using LocalReservations = std::map<std::string, LocalReservation>;

Room roomTakenBy(const std::vector<const LocalJob*>& jobs);

LocalJob newJob(const Launch& launch, Room need, Instant now);

SchedulerJob describe(const LocalJob& job, const std::string& host);
SchedulerReservation describe(const LocalReservation& reservation, const std::string& host, Time now);

}  // namespace gridgate::local
