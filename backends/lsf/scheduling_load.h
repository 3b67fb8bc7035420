// Reads `bhosts -l`: a host's load as the scheduler sees it, which takes jobs' reservations into account.
#pragma once

#include "backends/command/parsed.h"
#include "backends/lsf/formats.h"
#include "model/info.h"

namespace gridgate::lsf {

struct SchedulingLoad {
    std::string hostName{};
    Fields left{};  // "Total": of memory, swap and tmp, what is left after reservations
    Fields reserved{};
    Fields loadSched{};
    Fields loadStop{};
    std::string comment{};  // of the administrator who closed it
};

Parsed<SchedulingLoad> parseSchedulingLoads(std::string_view text);

// Adds what is reserved and why the host is closed, to a host that has its state and its figures from lsload.
void addSchedulingLoad(const SchedulingLoad& load, HostInfo& host);

}  // namespace gridgate::lsf
