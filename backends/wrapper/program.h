// The lines of the wrapper that come from a job's Program. They name the job's folder only by the wrapper's variable,
// so that the members of a sweep mostly have the same.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate {

struct ProgramLines {
    std::string enter;   // goes to its folder, and opens its files
    std::string choose;  // loads its modules, writes its script, and names it and the PATH to seek it on
    std::string start;   // becomes it; "$@" is its path
};

ProgramLines programLines(const Launch& launch, const Settings& settings);

// Adds the POSIX limits that the wrapper sets, whatever the scheduler.
Features withWrapperLimits(Features features);

// The wrapper cannot raise a limit that the scheduler has set, so it asks for no more CPU time than that.
std::string limitLines(const Program& program, std::optional<Seconds> mostCpuTime);

}  // namespace gridgate
