// The room that one job needs, as a reservation, and a guess at when it would get that room without one.
#pragma once

#include "service/reservations/planner.h"

namespace gridgate {

// For a launch that has been checked. If the job has a StartTime, the reservation is from then until a little after its
// wall time.
ReservationRequest roomFor(const Launch& launch, const Capabilities& capabilities);

// The job is taken to start when there is room for it. If it has to wait for that, the jobs that wait in its queue are
// taken to go first. Throws an Unsupported Error if the hosts that are up could never run it.
StartEstimate estimateStart(const Launch& launch, const Capabilities& capabilities, const Planner& planner,
                            const JobTable& jobs, Time now);

// Throws an Unsupported Error if the job asks for more time than any of its queues allows. A scheduler may take such a
// job, but does not start it.
void checkQueuesTimeLimit(const Launch& launch, const Snapshot& snapshot);

}  // namespace gridgate
