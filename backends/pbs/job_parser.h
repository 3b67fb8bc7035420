// What qsub and qstat print about jobs.
#pragma once

#include "backends/backend.h"
#include "backends/pbs/attributes.h"
#include "config/settings.h"

namespace gridgate::pbs {

std::optional<std::string> parseSubmission(std::string_view output);

// Of qstat -f, wrapped or not.
Parsed<Attributes> parseJobListing(std::string_view output);

SchedulerJob jobFrom(const Attributes& attributes, const Settings& settings);

// Whether the record is that of a whole array which gridgate has submitted.
bool isOurArray(const Attributes& attributes);

}  // namespace gridgate::pbs
