// Reads what llsubmit and llq print.
#pragma once

#include "backends/backend.h"
#include "backends/command/parsed.h"
#include "model/zone.h"

namespace gridgate::loadleveler {

bool isStepId(std::string_view text);

struct Step {
    SchedulerJob job{};
    std::string name{};  // the step's, not the job's
    bool parallel = false;
};

// The id of the new job's one step.
std::optional<std::string> parseSubmission(std::string_view text);

// `llq -r`, with the format codes that it was given.
Parsed<Step> parseSteps(std::string_view text, const Strings& codes, const Zone& zone);

// `llq -l`
Parsed<Step> parseLongSteps(std::string_view text, const Zone& zone);

// llsubmit may print a host's full name where llq prints its short one.
std::string stepKey(std::string_view stepId);

}  // namespace gridgate::loadleveler
