// The checks that the rules in rules.cpp are made of. Each is a pure function, and gives a finding if its rule holds.
// It is given only jobs in its rule's states. Private to this folder.
#pragma once

#include "service/health/job_facts.h"

namespace gridgate::health::checks {

using Check = MaybeFinding(const JobFacts& facts, ClusterView& cluster);

// In obstacles.cpp: what keeps a job from starting until someone acts.
Check siteOutage, reservationEnded, tooMuchTime, lacksTimeLimit, tooManyCpus, tooMuchMemory, unsatisfiable;
Check noSuchGpuModel, tooManyGpus, hostsOffline, queueClosed;

// In waiting.cpp: what a job has only to wait for.
Check forEarlierJobs, forSubmission, forQuota, forReservation, forTime, forDependency, forGpus, forMemory,
    forSuspendedJobs, forPriority, forSlots, forAnything;

// In started.cpp.
Check heldBySystem, heldByPolicy, held, yielding, yielded, requeuedRepeatedly;
Check hostDown, pastLimit, noCpuUse, stuckCompleting, stuckStaging, credentialExpired, suspendedTooLong, suspended,
    healthy;

}  // namespace gridgate::health::checks
