// Following jobs to their end, and printing what they print.
#pragma once

#include "client/service.h"

namespace gridgate::client {

// Gives each job's status once all have ended, or the time is up. A terminal is shown how far they have come.
std::vector<ActivityAnswer> awaitEnds(Service& service, const Strings& ids, std::optional<Seconds> timeout);

// Prints a file of the job's as it grows, until the job ends.
void followFile(Service& service, const std::string& id, const std::string& route);

// Both print the job's output and errors as this program's own, and give the exit status that stands for its end. The
// first is for a job that has ended, and the second prints as the job runs.
int relayEnded(Service& service, const ActivityAnswer& answer);
int relayLive(Service& service, const std::string& id);

}  // namespace gridgate::client
