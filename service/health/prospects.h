// Where a waiting job could run, for the checks in obstacles.cpp and waiting.cpp. Private to this folder.
#pragma once

#include "service/health/job_facts.h"

namespace gridgate::health::checks {

// Empty if any may take it: it names several, or it names none and the scheduler has not said which.
std::string queueOf(const JobFacts& facts);

// Its own; or of all that it may go to, the one that suits it best. Null if the scheduler does not list that.
const QueueInfo* likeliestQueue(const JobFacts& facts, const ClusterView& cluster);

// Where the scheduler may spread the job as it likes, that is one CPU and its share of the memory.
Need needOf(const JobFacts& facts, const ClusterView& cluster);

const Outlook& outlookOf(const JobFacts& facts, ClusterView& cluster);

// "the hosts of queue short"
std::string hostsFor(const JobFacts& facts);

// The reservation that the job would run into if it started now on CPUs that are free. Null if there is none, or if the
// scheduler gives another reason for the wait.
const ReservationInfo* reservationInTheWay(const JobFacts& facts, ClusterView& cluster);

}  // namespace gridgate::health::checks
