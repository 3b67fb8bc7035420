// A scheduler, as the service sees it. Threads may share it. What the scheduler answers, or fails to, comes back as a
// Status, and is never thrown.
#pragma once

#include <functional>

#include "backends/result.h"
#include "backends/translator.h"
#include "model/info.h"
#include "system/latencies.h"

namespace gridgate {

// What a scheduler's state means for the life cycle.
enum class Phase {
    Queued,
    Held,
    Running,  // also while it starts or completes
    Suspended,
    Ended,  // it will not run again
    Unknown,
};

// Whether a job in this phase is where the action was to take it. `phase` is absent for one that has left the
// scheduler.
inline bool hasTakenEffect(JobAction action, std::optional<Phase> phase) {
    switch (action) {
    case JobAction::Cancel: return !phase || phase == Phase::Ended;
    case JobAction::Hold:
    case JobAction::Requeue: return phase == Phase::Held;
    case JobAction::Suspend: return phase == Phase::Suspended;
    case JobAction::Release:
    case JobAction::Clear: return phase == Phase::Queued || phase == Phase::Running;
    case JobAction::Resume: break;
    }
    return phase == Phase::Running;
}

struct SchedulerJob {
    JobInfo info{};     // its outcome is the scheduler's verdict, if it gives one
    std::string tag{};  // the activity id, if gridgate submitted it
    Phase phase = Phase::Unknown;
    std::optional<Seconds> wallTime{};  // the limit in force, where the service must work out time-outs itself
    bool isOutsider = false;  // for certain; a missing tag alone may only have been overwritten, or not be listed

    // Anyone who can list jobs can copy a tag, but the scheduler vouches for the owner.
    bool isActivity(const std::string& id, const std::string& account) const {
        return tag == id && (info.ownerName.empty() || info.ownerName == account);
    }

    // For a job that has the activity's native id. Schedulers reuse ids, so one with another tag or owner is not it.
    bool isStill(const std::string& id, const std::string& account) const {
        return tag.empty() ? !isOutsider && info.ownerName == account : isActivity(id, account);
    }
};

struct SchedulerReservation {
    ReservationInfo info{};
    std::string tag{};  // where the scheduler has a place for one
};

struct Submission {
    Launch launch;
    std::string script;  // also at launch.paths.script()
    std::string description;
};

// What a job asked for. A scheduler may not say at which limit it has killed the job, and these then tell.
struct JobLimits {
    std::optional<Seconds> wallTime{};
    std::optional<Seconds> cpuTime{};
    std::optional<Bytes> memory{};
};

struct JobHandle {
    std::string nativeId;
    std::string account;
    // These three are given to finalRecords() only.
    Time accepted{};       // no record of the job is older
    bool claimed = false;  // its wrapper has been seen to start
    JobLimits limits{};
};

// What the scheduler may keep from an ordinary account.
enum class OperatorRight { SeeAllJobs, SeeCluster, Reserve, Suspend, CloseHosts, ClearHolds, ReadCpuTimes };

struct CpuUse {
    Seconds time{};
    int64_t newestStep = 0;  // a step that has ended may have dropped out of the time
};

// The mark in the note on a host that gridgate has closed.
constexpr std::string_view kClosedByUs = "gridgate: ";

// A host as it was listed before it was closed, so that reopening it undoes no more than was done.
struct HostHandle {
    std::string name{};
    Strings queues{};
    std::string nativeState{};

    static void members(auto& self, auto&& visit) {
        visit("Name", self.name);
        visit("Queues", self.queues);
        visit("NativeState", self.nativeState);
    }

    bool operator==(const HostHandle&) const = default;
};

class Backend {
public:
    using Jobs = std::vector<SchedulerJob>;
    using Reservations = std::vector<SchedulerReservation>;

    virtual ~Backend() = default;

    virtual const Translator& translator() const = 0;
    const Capabilities& capabilities() const { return translator().capabilities(); }

    // An embedded backend tells the listener of each change to a job; an empty function ends that.
    // The listener must be quick, and must not call the backend.
    virtual void announceChangesTo(const std::function<void()>& /*listener*/) {}

    // Every list of jobs is passed to `rename`, which may change their tags. Only while no other thread uses the
    // backend.
    void renameTagsWith(std::function<void(Jobs&)> rename) { rename_ = std::move(rename); }

    // What would keep jobs from running, and that no listing would show.
    virtual Status checkSetup() const { return {}; }

    // Refused, with the way to grant it, if the operator lacks the right. Nothing if the scheduler does not tell.
    virtual std::optional<Status> checkRight(OperatorRight /*right*/) { return Status{}; }

    // Asks whether the scheduler would take the job, and submits nothing. Nothing if it cannot be asked.
    virtual std::optional<Status> dryRun(const Submission& /*submission*/) { return std::nullopt; }

    // Of the scheduler's commands, by program.
    virtual Histograms commandLatencies() const { return {}; }

    // Gives the native id. A refusal is only the command's word: the caller must look for the job before believing it.
    virtual Result<std::string> submit(const Submission& submission) = 0;

    // How many jobs the scheduler can hold, ended ones that it still lists included, if it says.
    virtual std::optional<int64_t> mostJobs() { return std::nullopt; }

    // The id of a task, counted from 1, of the array for which submit() gave that id.
    virtual std::string taskId(const std::string& array, int64_t /*task*/) const { return array; }

    // False for a task, if the capabilities say that tasks cannot be held.
    virtual bool canHold(const std::string& /*nativeId*/) const { return true; }

    // Every job that the scheduler has, whoever submitted it.
    virtual Result<Jobs> poll() = 0;

    // The next two ask as the jobs' owner, who may see what the operator cannot. Either may give further jobs too.
    // All of the account's, with their tags for certain. Used after a submission whose outcome is unknown.
    virtual Result<Jobs> findTagged(const std::string& /*account*/) { return poll(); }

    // Those with these ids. One that is left out has left the scheduler, which poll() alone never proves.
    virtual Result<Jobs> lookUp(const std::string& /*account*/, const Strings& /*nativeIds*/) { return poll(); }

    // What accounting knows of jobs that are no longer listed. It is asked as `account`, or if empty as the operator.
    virtual Result<Jobs> finalRecords(const std::vector<JobHandle>& /*jobs*/, const std::string& /*account*/) {
        return Jobs{};
    }

    // Whether finalRecords() may have the CPU time of an ended job that poll() lists without one.
    virtual bool accountsCpuTimeApart() const { return false; }

    // These jobs have ended and their endings are stored, so the scheduler need not keep them.
    virtual void forget(const std::vector<JobHandle>& /*jobs*/) {}

    // The same text for all the ways in which the scheduler spells one job's id.
    virtual std::string jobKey(const std::string& nativeId) const { return nativeId; }

    // A status for each, in order.
    virtual std::vector<Status> control(JobAction action, const std::vector<JobHandle>& jobs) = 0;

    // These jobs have been requeued and released. Takes away any pause that the scheduler puts before a rerun.
    virtual void hurry(const std::vector<JobHandle>& /*jobs*/) {}

    // The CPU time of running jobs, by native id, where poll() does not give it. What cannot be read is left out.
    virtual std::map<std::string, CpuUse> cpuTimes(const Strings& /*nativeIds*/) { return {}; }

    // If the capabilities say so. A closed host starts no job, and its running jobs go on.
    virtual Status closeHost(const HostHandle& /*host*/, const std::string& /*note*/) { return {Verdict::Refused}; }
    virtual Status reopenHost(const HostHandle& /*host*/) { return {Verdict::Refused}; }

    // What follows from the job and reservation lists is left for the service to fill in.
    virtual Result<std::vector<HostInfo>> hosts() = 0;
    virtual Result<std::vector<QueueInfo>> queues() = 0;

    // Gives what was really granted. A refusal leaves nothing behind.
    virtual Result<ReservationInfo> reserve(const ReservationOrder& order) = 0;

    // The translator must have found commands for the change. Whatever the verdict, only a new listing shows what has
    // become of the reservation.
    virtual Status alter(const Alteration& alteration) = 0;
    virtual Status unreserve(const std::string& nativeId) = 0;
    virtual Result<Reservations> reservations() = 0;

protected:
    // A backend that has arrays must give each list of jobs through this.
    Result<Jobs> renamed(Result<Jobs> listed) const {
        if (rename_) rename_(listed.value);
        return listed;
    }

private:
    std::function<void(Jobs&)> rename_;
};

}  // namespace gridgate
