// Why a job ended as it did.
#pragma once

#include "service/health/rules.h"

namespace gridgate::health {

// What `why` says of a job that has ended, from its stored record alone.
Assessment assessEnded(const Job& job);

}  // namespace gridgate::health
