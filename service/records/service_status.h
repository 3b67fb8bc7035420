// How the service itself is doing, as /healthz, the metrics and GLUE2 tell it.
#pragma once

#include <map>

#include "backends/result.h"
#include "model/administration.h"
#include "model/names.h"
#include "model/size.h"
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

// When a CA that the site trusts stops being of use.
struct AuthorityExpiry {
    std::string name{};
    Time certificate{};
    std::optional<Time> crl{};
};

struct ServiceStatus {
    Troubles troubles{};
    bool isStoreWritable = true;
    Draining draining{};
    std::map<Scope, int64_t> deferrals{};  // how many of each scope
    std::optional<Time> certificateExpiry{};
    int64_t listeners = 0;
    std::vector<PoolUse> pools{};
    std::vector<AuthorityExpiry> authorities{};
    std::optional<Time> apelWritten{};  // when all records had last been handed over, if the site has APEL
    int64_t failedLogins = 0;
    std::optional<Bytes> freeInJobsDir{};
};

}  // namespace gridgate
