// A job in ARC's terms: its state, and its record in GLUE2.
#pragma once

#include "service/api/runs.h"
#include "service/arc/trees.h"

namespace gridgate::arc {

// DIRAC fails on any name that ARC does not have.
std::string stateOf(SubState state, std::optional<Outcome> outcome);

inline std::string stateOf(const JobInfo& job) {
    return stateOf(job.subState.value(), job.outcome);
}

// The states in a list with commas, in any letter case. Throws an Invalid Error for one that ARC does not have.
Strings statesIn(std::string_view list);

// Empty unless the job has failed or was killed.
std::string failureOf(const JobInfo& job);

// The members of a ComputingActivity. `id` is the one that the caller knows the job by.
Json activityOf(const std::string& id, const api::RunDetails& run);

}  // namespace gridgate::arc
