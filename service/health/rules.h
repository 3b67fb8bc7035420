// The rules by which an unfinished job is diagnosed. docs/health.md has the same table.
#pragma once

#include "service/health/job_facts.h"

namespace gridgate::health {

enum class Remedy { None, Clear, Requeue };

struct Assessment {
    Diagnosis diagnosis;
    Finding finding;
    Seconds patience{};  // a trouble must be found for this long before the job counts as stuck
    Remedy remedy = Remedy::None;
};

// By the first rule that holds.
Assessment assess(const JobFacts& facts, ClusterView& cluster);

// Slurm refuses a job for GPUs that no host has, without saying that the GPUs are the cause. For a job that has ended
// as Refused, this gives what the rules on GPUs find.
std::optional<Assessment> assessRefusal(const JobFacts& facts, ClusterView& cluster);

Seconds ageFor(Diagnosis trouble, const HealthSettings& settings);

}  // namespace gridgate::health
