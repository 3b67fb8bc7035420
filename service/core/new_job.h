// The record that a job starts its life with.
#pragma once

#include "service/core/context.h"

namespace gridgate {

Job newJob(const Context& context, const Caller& caller, const Launch& launch, Time now);

// It goes by its first member's name and queue, and tells all whom any member would.
Job sweepFor(const std::vector<Job>& members);

// For Demand::category.
uint32_t categoryHashOf(const Launch& launch);

}  // namespace gridgate
