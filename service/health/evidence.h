// The tests that the rules are made of. Each is given only jobs in its rule's states. Private to this folder.
#pragma once

#include "service/health/patient.h"

namespace gridgate::health::evidence {

using Test = MaybeFinding(const Patient& patient, ClusterView& cluster);

// In waiting.cpp.
Test siteOutage, reservationEnded, tooMuchTime, tooManyCpus, tooMuchMemory, unsatisfiable, hostsOffline, queueClosed;
Test forSubmission, forQuota, forReservation, forTime, forDependency, forMemory, forSuspendedJobs, forPriority,
    forSlots, forAnything;

// In started.cpp.
Test heldBySystem, heldByPolicy, held, yielding, yielded, requeuedRepeatedly;
Test hostDown, pastLimit, noCpuUse, stuckCompleting, stuckStaging, suspendedTooLong, suspended, healthy;

}  // namespace gridgate::health::evidence
