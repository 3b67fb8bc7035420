// The checks that the rules in rules.cpp are made of. Each is a pure function, and gives a finding if its rule holds.
// It is given only jobs in its rule's states. Private to this folder.
#pragma once

#include "service/health/job_facts.h"

namespace gridgate::health::checks {

using Check = MaybeFinding(const JobFacts& facts, ClusterView& cluster);

// In waiting.cpp.
Check siteOutage, reservationEnded, tooMuchTime, tooManyCpus, tooMuchMemory, unsatisfiable, hostsOffline, queueClosed;
Check forSubmission, forQuota, forReservation, forTime, forDependency, forMemory, forSuspendedJobs, forPriority,
    forSlots, forAnything;

// In started.cpp.
Check heldBySystem, heldByPolicy, held, yielding, yielded, requeuedRepeatedly;
Check hostDown, pastLimit, noCpuUse, stuckCompleting, stuckStaging, suspendedTooLong, suspended, healthy;

}  // namespace gridgate::health::checks
