// The states of jobs, hosts and reservations. Their names are public, and are stored.
#pragma once

#include "model/names.h"

namespace gridgate {

// OGSA-BES's view of a job.
GRIDGATE_NAMED_ENUM(ActivityState, Pending, Running, Finished, Failed, Cancelled)

// Where a job is in gridgate's life cycle.
GRIDGATE_NAMED_ENUM(SubState, Accepted, AwaitingFiles, StagingIn, Submitting, Queued, Held, Running, Suspended,
                    StagingOut, Cancelling, Ended)

// A monitor's view of a job: the scheduler's state, simplified.
GRIDGATE_NAMED_ENUM(JobStatus, Pending, Running, Suspended, Done, Unknown)

GRIDGATE_NAMED_ENUM(Outcome, Succeeded, Failed, Cancelled, TimedOut, OutOfMemory, NodeFailed, Refused, StagingFailed,
                    NotRun, Lost)

// Requeue stops a running job, and leaves it held. Clear undoes a hold or an error state of the scheduler's own making.
GRIDGATE_NAMED_ENUM(JobAction, Cancel, Hold, Release, Suspend, Resume, Requeue, Clear)

GRIDGATE_NAMED_ENUM(HostState, up, down, offline, unknown)

GRIDGATE_NAMED_ENUM(Occupancy, idle, partial, full)

GRIDGATE_NAMED_ENUM(ReservationState, Waiting, Active, Ended, Cancelled)

inline bool isOver(ReservationState state) {
    return state == ReservationState::Ended || state == ReservationState::Cancelled;
}

}  // namespace gridgate
