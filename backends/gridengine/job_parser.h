// Reads what qsub and qstat say about jobs.
#pragma once

#include "backends/backend.h"
#include "backends/command/parsed.h"

namespace gridgate::gridengine {

// From `qsub -terse`.
std::optional<std::string> parseSubmission(std::string_view output);

// From `qstat -g t -xml`: a record for each job or array task ("7.2"), with its state and hosts.
Parsed<SchedulerJob> parseJobs(std::string_view output);

// What only `qstat -j -xml` tells.
struct JobDetails {
    struct Task {
        std::optional<Time> started{};
        std::optional<Seconds> cpuTime{};
        std::optional<Bytes> memory{};
        std::string error{};
    };

    std::string number{};
    std::string tag{};
    bool mayBeOurs = false;  // by its working directory
    std::string queue{};     // if it asked for just one
    std::string reservation{};
    std::optional<Time> submitted{};
    std::optional<Seconds> wallTime{};
    std::map<std::string, std::string> requests{};  // the hard ones, for each slot
    Strings predecessors{};
    Strings whyWaiting{};
    std::map<std::string, Task> tasks{};  // by index; "1" for a plain job
};

Parsed<JobDetails> parseJobDetails(std::string_view output);

// The details must be the later listing: a job that they lack has ended in between, and is left out.
Backend::Jobs withDetails(Backend::Jobs jobs, const std::vector<JobDetails>& details,
                          const std::string& memoryResource = "");

}  // namespace gridgate::gridengine
