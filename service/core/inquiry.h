// Finds out from a job's folder what has become of a job that is not alive in the scheduler, or that has twins there.
#pragma once

#include "service/core/canceller.h"
#include "service/core/conclusion.h"

namespace gridgate {

// What the scheduler has said of the job.
struct Finding {
    JobPtr job{};
    std::optional<SchedulerJob> listed{};  // from a list, or from accounting
    Strings twins{};                       // the ids of its other copies that are alive
    bool isComplete = true;                // false if accounting could not be asked
    bool presumedNoClaim = false;          // accounting was told that it never started
    std::string lookUpFault{};             // why the scheduler could not be asked for it by its id, if it could not
};

// What is remembered of the job from one inquiry to the next.
struct Dossier {
    std::optional<Moment> silentSince{};
    std::optional<Time> lastSignOfLife{};
    bool hasSeenClaim = false;
    std::optional<Backoff> unreachable{};  // while its folder or the look-up fails
};

// Nothing if it is too early to tell. It may wait for the share.
std::optional<JobEvent> inquire(const Context& context, Canceller& canceller, const Finding& finding, Dossier& dossier);

}  // namespace gridgate
