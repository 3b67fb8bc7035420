// How the service itself is doing, as /healthz, the metrics and GLUE2 tell it.
#pragma once

#include <map>

#include "backends/result.h"
#include "model/names.h"
#include "model/time.h"

namespace gridgate {

// These names are label values in the metrics. A `routine` is a PeriodicTask.
GRIDGATE_NAMED_ENUM(TroubledPart, store, scheduler, submission, lookup, share, account, folder, routine)

// Something that keeps the service from doing its work.
struct Trouble {
    TroubledPart part;
    std::string text;  // anyone may read it, so it names no job and quotes no job's error
};

using Troubles = std::vector<Trouble>;

struct ServiceStatus {
    Troubles troubles{};
    bool isStoreWritable = true;
    bool isAccepting = true;
    std::map<Scope, int64_t> deferrals{};  // how many of each scope
    std::optional<Time> certificateExpiry{};
    int64_t listeners = 0;
};

}  // namespace gridgate
