// The names for why a job is where it is. They are public, and are stored. docs/health.md explains each.
#pragma once

#include "model/names.h"

namespace gridgate {

GRIDGATE_NAMED_ENUM(Diagnosis,
                    // Nothing is wrong.
                    Healthy, Held, Suspended, Yielding, Yielded, WaitingForSubmission, WaitingForReservation,
                    WaitingForTime, WaitingForDependency, WaitingForQuota, WaitingForGpus, WaitingForMemory,
                    WaitingForSuspendedJobs, WaitingForPriority, WaitingForSlots, Waiting,
                    // Someone must act.
                    TooManyCpus, TooManyGpus, NoSuchGpuModel, TooMuchMemory, TooMuchTime, Unsatisfiable, QueueClosed,
                    HostsOffline, ReservationEnded, HeldBySystem, HeldByPolicy, HostDown, NoCpuUse, PastLimit,
                    StuckCompleting, StuckStaging, CredentialExpired, SuspendedTooLong, SiteOutage, RequeuedRepeatedly,
                    // It has ended.
                    OutOfMemory, OutOfTime, MissingProgram, Failed, Cancelled,
                    // Of a host.
                    FailingHost, MemoryFloor)

inline bool isTrouble(Diagnosis diagnosis) {
    return diagnosis >= Diagnosis::TooManyCpus && diagnosis <= Diagnosis::RequeuedRepeatedly;
}

// What a scheduler's own words for a job's state come to.
enum class Cause {
    Unstated,
    Priority,
    Resources,
    Quota,
    OwnersShare,  // a quota of CPUs, GPUs or the like for one user, which a single job may exceed
    GroupsShare,  // the same for several users together
    BudgetSpent,  // of CPU hours or the like, which no other job's end gives back
    Dependency,
    DependencyFailed,
    TooLarge,
    TooSmall,
    TooLong,
    NotPermitted,  // its user, group, project or QOS may not use its queue
    Unsatisfiable,
    QueueClosed,
    HostsUnavailable,
    SetTime,
    Maintenance,
    ReservationGone,
    HeldBeforeStart,  // by the scheduler, for a fault. A hold that is not known to be its doing is a person's.
    HeldAfterStart,
    HeldByPolicy,
    HeldWhileRunning,  // by a person; it takes effect when the job is requeued
    HostLost,
    Completing,
    Moved,         // to another server, where only its folder tells of it
    SiteFault,     // it cannot be started for a fault of the site
    LaunchFailed,  // it has ended, and its script was never started
};

GRIDGATE_NAMED_ENUM(HealthMode, off, report, repair)

// Asked and Warned: it is given time to checkpoint. Requeuing: the scheduler may have been told. Requeued: it has.
GRIDGATE_NAMED_ENUM(YieldStage, Asked, Warned, Requeuing, Requeued, Held, Failed)

}  // namespace gridgate
