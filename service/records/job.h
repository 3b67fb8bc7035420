// A job as the service keeps it in memory and in the store. This is only a summary: the JSDL document stays in the
// store. The names in members() are stored, so they may never change. Only applied() changes a job that has been
// accepted.
#pragma once

#include <memory>

#include "backends/translator.h"
#include "model/boxed_optional.h"
#include "model/info.h"
#include "model/job_request.h"
#include "model/member_numbers.h"
#include "model/sweep_id.h"
#include "model/usage.h"

namespace gridgate {

// What a job's DataStaging asks for, and how far that has come. Numbers count its elements.
struct Staging {
    bool fetches = false;
    bool sends = false;  // becomes false once it is known that nothing will be sent, as after a cancel
    bool tidies = false;
    bool isHeld = false;  // the job is to be held once its inputs have come
    int64_t fetched = 0;
    int64_t sent = 0;
    std::vector<int64_t> unsent{};  // the outputs that could not be sent
    std::string note{};             // what it is waiting for
    std::optional<Time> finished{};
    uint32_t sources = 0;  // a hash, the same for jobs that fetch from the same servers
    uint32_t targets = 0;

    static void members(auto& self, auto&& visit) {
        visit("Fetches", self.fetches);
        visit("Sends", self.sends);
        visit("Tidies", self.tidies);
        visit("Held", self.isHeld);
        visit("Fetched", self.fetched);
        visit("Sent", self.sent);
        visit("Unsent", self.unsent);
        visit("Note", self.note);
        visit("Finished", self.finished);
        visit("Sources", self.sources);
        visit("Targets", self.targets);
    }

    bool operator==(const Staging&) const = default;
};

struct GpuDemand {
    int64_t count = 1;  // in all; where the hosts cannot be counted, the least that it may get
    std::optional<int64_t> perHost{};
    std::string model{};

    static void members(auto& self, auto&& visit) {
        visit("Count", self.count);
        visit("PerHost", self.perHost);
        visit("Model", self.model);
    }

    bool operator==(const GpuDemand&) const = default;
};

// What a job asks for, as far as that decides where it can run, and whether it may run again.
struct Demand {
    int64_t cpus = 1;
    std::optional<int64_t> hosts{};
    std::optional<Bytes> memory{};
    std::optional<Bytes> memoryPerHost{};
    std::optional<Seconds> cpuTime{};  // the least of its limits on CPU time
    std::optional<Seconds> wallTime{};
    BoxedOptional<GpuDemand> gpus{};
    Strings candidates{};
    bool namesQueue = false;
    bool namesSeveralQueues = false;
    bool rerunnable = false;
    bool hasOwnOptions = false;  // a NativeSpecification
    uint32_t program = 0;        // the same for jobs with the same command line, and for the members of a sweep
    uint32_t category =
        0;  // a hash of the native options that the site gave it at its acceptance; 0 if there were none

    static void members(auto& self, auto&& visit) {
        visit("Cpus", self.cpus);
        visit("Hosts", self.hosts);
        visit("Memory", self.memory);
        visit("MemoryPerHost", self.memoryPerHost);
        visit("CpuTime", self.cpuTime);
        visit("WallTime", self.wallTime);
        visit("Gpus", self.gpus);
        visit("Candidates", self.candidates);
        visit("NamesQueue", self.namesQueue);
        visit("NamesSeveralQueues", self.namesSeveralQueues);
        visit("Rerunnable", self.rerunnable);
        visit("OwnOptions", self.hasOwnOptions);
        visit("Program", self.program);
        visit("Category", self.category);
    }

    std::optional<Bytes> totalMemory() const {
        return memory || !memoryPerHost ? memory : Bytes{memoryPerHost->count * hosts.value_or(1)};
    }

    bool operator==(const Demand&) const = default;
};

// A job's way from running to held, and back.
struct Yield {
    Seconds grace{};
    std::string forJob{};        // it is released when this activity has started
    bool returnsAtOnce = false;  // or as soon as it is held
    YieldStage stage = YieldStage::Asked;
    Time changed{};
    std::string failure{};

    static void members(auto& self, auto&& visit) {
        visit("Grace", self.grace);
        visit("For", self.forJob);
        visit("ReturnsAtOnce", self.returnsAtOnce);
        visit("Stage", self.stage);
        visit("Changed", self.changed);
        visit("Failure", self.failure);
    }

    void forgetReturn() {
        forJob.clear();
        returnsAtOnce = false;
    }

    bool operator==(const Yield&) const = default;
};

// Where a job stood in a request for several, which share the idempotency key.
struct BatchPlace {
    int64_t place = 0;
    int64_t size = 1;

    static void members(auto& self, auto&& visit) {
        visit("Place", self.place);
        visit("Size", self.size);
    }

    bool operator==(const BatchPlace&) const = default;
};

// How the reason starts when a job is NotRun for the sake of another.
constexpr std::string_view kDependsOn = "it depends on";

// What ties a job to others. Most jobs have none of it.
struct Ties {
    Strings after{};                      // the activities that must succeed first
    Strings afterAny{};                   // those that must only end
    std::optional<int64_t> maxRunning{};  // of its sweep's members
    std::string rerunOf{};
    std::string firstRun{};  // the id that a job and all its reruns go by in ARC's interface; a member has none
    std::optional<int64_t> earlierRuns{};  // how many there have been, whether or not they are still there
    std::string numbers{};                 // of a sweep's members, unless they count from 1

    static void members(auto& self, auto&& visit) {
        visit("After", self.after);
        visit("AfterAny", self.afterAny);
        visit("MaxRunning", self.maxRunning);
        visit("RerunOf", self.rerunOf);
        visit("FirstRun", self.firstRun);
        visit("EarlierRuns", self.earlierRuns);
        visit("Numbers", self.numbers);
    }

    Strings dependencies() const {
        Strings all = after;
        all.insert(all.end(), afterAny.begin(), afterAny.end());
        return all;
    }

    bool operator==(const Ties&) const = default;
};

// The virtual organisation that someone acts for.
struct Membership {
    std::string vo{};    // one of the site's
    std::string fqan{};  // the VOMS attribute or the token's group, which the site need not have a VO for

    static void members(auto& self, auto&& visit) {
        visit("Vo", self.vo);
        visit("Fqan", self.fqan);
    }

    bool operator==(const Membership&) const = default;
};

// How a note on staging starts when only a new credential can help.
constexpr std::string_view kAwaitsCredential = "its credential has expired";

constexpr uint32_t bitOf(Occasion occasion) {
    return 1U << static_cast<unsigned>(occasion);
}

struct Job {
    std::string id;
    int64_t sequence = 0;  // order of arrival
    int64_t revision = 0;  // of its last change
    std::string owner;     // an identity
    std::string account;
    BoxedOptional<Membership> membership;
    BoxedOptional<std::string> delegation;  // its name, if it is not the owner's usual one
    std::string key;                        // the idempotency key, if any
    BoxedOptional<BatchPlace> batch;        // only with a key
    std::string folder;
    std::string name;
    std::string description;
    std::string project;
    std::string queue;
    std::string reservation;
    std::optional<Seconds> wallTime;
    Time accepted;
    int64_t size = 0;              // of a sweep, which stands for its members and never goes to the scheduler itself
    std::optional<Demand> demand;  // a job from before format 4 has none
    Strings notify;
    Labels labels;
    BoxedOptional<Ties> ties;
    uint32_t notifyOn = 0;  // a bit for each Occasion that was asked for; 0 for every change

    SubState subState = SubState::Accepted;
    std::optional<Time> since;        // when it last moved on, if it has
    int64_t copies = 0;               // how many of its submissions may have reached the scheduler, and may start
    int64_t failedLaunches = 0;       // how often the scheduler has ended it without starting its wrapper
    BoxedOptional<JobInfo> lastWord;  // how the scheduler says it ended, kept while its folder cannot be read
    bool attempted = false;           // its submission has been begun at least once
    bool isMerged = false;            // its latest submission was in an array with other single jobs
    bool awaitsSite = false;          // its reason is a fault of the site
    bool hasRun = false;
    bool isHeldOnRequest = false;
    bool isBlocked = false;   // it waits for the jobs that it depends on, or for a place under maxRunning
    bool isDeleting = false;  // it is to be removed as soon as it has ended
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
    BoxedOptional<Staging> staging;
    int64_t restarts = 0;                // other than by yielding
    std::optional<Seconds> earlierRuns;  // their wall time, up to when it last left its hosts
    std::optional<Time> leftHosts;
    BoxedOptional<Yield> yield;
    std::optional<Diagnosis> diagnosis;  // of a trouble that has lasted, or of its end

    static void members(auto& self, auto&& visit) {
        visit("Id", self.id);
        visit("Sequence", self.sequence);
        visit("Revision", self.revision);
        visit("Owner", self.owner);
        visit("Account", self.account);
        visit("Membership", self.membership);
        visit("Delegation", self.delegation);
        visit("Key", self.key);
        visit("Batch", self.batch);
        visit("Folder", self.folder);
        visit("Name", self.name);
        visit("Description", self.description);
        visit("Project", self.project);
        visit("Queue", self.queue);
        visit("Reservation", self.reservation);
        visit("WallTime", self.wallTime);
        visit("Accepted", self.accepted);
        visit("Size", self.size);
        visit("Demand", self.demand);
        visit("Notify", self.notify);
        visit("Labels", self.labels);
        visit("Ties", self.ties);
        visit("NotifyOn", self.notifyOn);
        visit("SubState", self.subState);
        visit("Blocked", self.isBlocked);
        visit("Since", self.since);
        visit("Attempted", self.attempted);
        visit("Merged", self.isMerged);
        visit("Copies", self.copies);
        visit("FailedLaunches", self.failedLaunches);
        visit("AwaitsSite", self.awaitsSite);
        visit("LastWord", self.lastWord);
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
        visit("Staging", self.staging);
        visit("Restarts", self.restarts);
        visit("EarlierRuns", self.earlierRuns);
        visit("LeftHosts", self.leftHosts);
        visit("HeldOnRequest", self.isHeldOnRequest);
        visit("Deleting", self.isDeleting);
        visit("Yield", self.yield);
        visit("Diagnosis", self.diagnosis);
    }

    bool awaitsSubmission() const {
        return (subState == SubState::Accepted && !isBlocked) || subState == SubState::Submitting;
    }
    bool isEnded() const { return subState == SubState::Ended; }
    bool awaitsRemoval() const { return isDeleting && isEnded(); }
    BatchPlace batchPlace() const { return batch ? *batch : BatchPlace{}; }
    bool awaitsInputs() const { return subState == SubState::AwaitingFiles || subState == SubState::StagingIn; }
    bool isPastScheduler() const { return isEnded() || subState == SubState::StagingOut; }
    bool movesFiles() const {
        return staging && (subState == SubState::StagingIn || (subState == SubState::StagingOut && staging->sends));
    }
    bool isOnHosts() const { return subState == SubState::Running || subState == SubState::Suspended; }
    bool isYielding() const { return yield && yield->stage < YieldStage::Held; }
    bool isSweep() const { return size > 0; }
    std::string vo() const { return membership ? membership->vo : ""; }
    std::string rerunOf() const { return ties ? ties->rerunOf : ""; }

    std::string firstRun() const { return ties && !ties->firstRun.empty() ? ties->firstRun : id; }
    int64_t rerunsSoFar() const { return ties ? ties->earlierRuns.value_or(0) : 0; }

    // Whether it may yet look at the outcomes or the files of the jobs that it depends on.
    bool needsEarlierJobs() const { return ties && !isSweep() && (isBlocked || awaitsInputs()); }

    bool isMember() const { return MemberId::isOne(id); }
    std::optional<MemberId> member() const { return MemberId::parse(id); }

    // The id of a member's sweep. Empty for any other job.
    std::string sweepId() const { return isMember() ? member().value().sweep : ""; }

    // The id that the job was accepted under: a member's sweep's, or else its own.
    std::string wholeId() const { return isMember() ? sweepId() : id; }

    Time lastMove() const { return since.value_or(started.value_or(accepted)); }

    // When the job had ended and its outputs had been dealt with. Nothing while it is unfinished.
    std::optional<Time> finished() const {
        return !isEnded() ? std::nullopt : staging && staging->finished ? staging->finished : ended;
    }

    bool operator==(const Job&) const = default;
};

// A job is never changed in place, so threads may share it. A different revision means that it has moved on.
using JobPtr = std::shared_ptr<const Job>;

MemberNumbers numbersOf(const Job& sweep);

// The ids of a sweep's members, or of any other job itself.
Strings partsOf(const Job& job);

// The job's group in a TaskPool. A sweep and its members are one group, and an account's single jobs another.
std::string groupOf(const Job& job);

// A hash of what a single job asks for, as far as its summary tells. Jobs of one lane that have the same shape can most
// likely share an array. It is 0 for a job that must not be merged with others.
size_t shapeOf(const Job& job);

// Whether the file is copied from an upload to the job's sweep, or to an earlier run of the job.
bool isCopiedFromUpload(const Job& job, const StagedFile& staged);

// Whether gridgate has something to do for the file before the job can start.
bool needsStagingIn(const Job& job, const StagedFile& staged);

Demand demandOf(const JobRequest& request);

// For Demand::category.
uint32_t categoryHashOf(const Launch& launch);

// The job as OGSA-BES and monitors see it, from the stored record alone.
ActivityState activityStateOf(const Job& job);
JobInfo infoOf(const Job& job);

// One line on the job's present state, for its log of events.
std::string summaryOf(const Job& job);

// The job must have ended, and must have a demand.
JobUsage usageOf(const Job& job);

}  // namespace gridgate
