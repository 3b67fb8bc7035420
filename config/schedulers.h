// Each scheduler's programs and variables. In site mode gridgate-runner allows nothing else.
#pragma once

#include "config/settings.h"

namespace gridgate {

struct SchedulerPrograms {
    Strings forUsers{};
    Strings forOperator{};
    Strings forRepairs{};  // those of them that a site can do without, unless health.mode is repair
    Strings forChanges{};  // those that it can do without until someone changes a reservation
    Strings locatedBy{};   // the service's own variables that are passed on; a final * matches anything
    Strings settable{};    // variables that a command may be given, besides TZ
};

// Empty for a backend that has no commands.
SchedulerPrograms programsOf(std::string_view backend);

// The names in command_variables, without any values.
Strings commandVariableNames(const Settings& settings);

// Those of them that must not reach a job, which is all but those that locate the scheduler.
Strings variablesKeptFromJobs(const Settings& settings);

// All that the scheduler's commands inherit: LC_ALL, PATH with bin_dir, the variables that locate the scheduler, and
// command_variables.
std::map<std::string, std::string> schedulerEnvironment(const Settings& settings);

}  // namespace gridgate
