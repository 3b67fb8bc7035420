// The POSIX sh script that runs a job on every backend. It takes the claim, sets the program up, forwards signals,
// and records how it ended. JobFolder reads the records.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate {

struct WrapperOptions {
    std::string directives{};              // whole lines, for the scheduler
    std::string idVariable{};              // in which the scheduler tells a job its id
    std::string taskId{};                  // for an array, the shell's words for a task's id
    std::string taskNumber{};              // and for its number, from 1
    std::optional<Seconds> mostCpuTime{};  // that the scheduler allows a process
    bool leavesSignsOfLife = false;
    std::string sentToAll{};  // signals that the scheduler sends to every process at once, and so are not forwarded
};

std::string wrapperScript(const Launch& launch, const Settings& settings, const WrapperOptions& options);

}  // namespace gridgate
