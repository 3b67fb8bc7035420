// Finds out from a job's folder what has become of a job that is not alive in the scheduler, or that has twins there.
#pragma once

#include "model/backoff.h"
#include "service/cluster/checked_control.h"
#include "service/control/canceller.h"
#include "service/folders/job_output.h"
#include "service/track/conclusion.h"

namespace gridgate {

// What the scheduler has said of the job.
struct SchedulerReport {
    JobPtr job{};
    std::optional<SchedulerJob> listed{};  // from a list, or from accounting
    Strings twins{};                       // the ids of its other copies that are alive
    bool isComplete = true;                // false if accounting could not be asked
    bool presumedNoClaim = false;          // accounting was told that it never started
    std::string lookUpFault{};             // why the scheduler could not be asked for it by its id, if it could not
};

// What is remembered of the job from one inquiry to the next.
struct InquiryState {
    std::optional<Moment> silentSince{};  // since when its folder has shown nothing new
    std::optional<Time> lastSignOfLife{};
    bool hasSeenClaim = false;
    std::optional<Backoff> unreachable{};  // while its folder or the look-up fails
};

// One look at one job.
class Inquiry {
public:
    Inquiry(const Settings& settings, const TimeSource& clock, Cluster& cluster, JobFolders& folders,
            const JobOutput& output, Canceller& canceller, const SchedulerReport& report, InquiryState& state);

    // Gives the event to apply, or nothing if it is too early to tell. A folder that cannot be read gives Stalled,
    // until give_up_after. It may wait for the share, may take the job's claim, and has twins cancelled that have lost
    // theirs.
    std::optional<JobEvent> run();

private:
    std::optional<JobEvent> withFolder();
    JobEvent withoutFolder(const std::string& fault);
    JobEvent whileUnreachable(const std::string& trouble);
    void readRecord();
    JobEvent relaunch() const;
    std::optional<JobEvent> end();

    bool isListedAlive() const { return report_.listed && isAlive(&*report_.listed); }
    bool isUnasked() const { return !report_.listed && !report_.lookUpFault.empty(); }
    std::optional<Outcome> reported() const { return facts_.scheduler ? facts_.scheduler->outcome : std::nullopt; }
    std::string lookUpTrouble() const;
    bool isCleanlyCancelled() const;
    bool isAliveElsewhere();
    SchedulerJob asItsFolderShows() const;
    bool isGraceOver();
    bool hasOwnerSpoiltLog() const;

    const Settings& settings_;
    const TimeSource& clock_;
    Cluster& cluster_;
    JobFolders& folders_;
    const JobOutput& output_;
    Canceller& canceller_;
    const SchedulerReport& report_;
    InquiryState& state_;
    const Job& job_ = *report_.job;
    EndingFacts facts_;
};

}  // namespace gridgate
