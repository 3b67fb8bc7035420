// Something that keeps the service from doing its work, as /healthz and the metrics tell it.
#pragma once

#include "model/names.h"

namespace gridgate {

GRIDGATE_NAMED_ENUM(TroubledPart, store, scheduler, submission, lookup, share, account, folder, routine)

struct Trouble {
    TroubledPart part;
    std::string text;  // anyone may read it, so it names no job and quotes no job's error
};

using Troubles = std::vector<Trouble>;

}  // namespace gridgate
