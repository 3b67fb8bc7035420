// Who is making a request.
#pragma once

#include <string>

namespace gridgate {

struct Caller {
    std::string identity;  // owns jobs, reservations and idempotency keys
    std::string account;   // runs the jobs
};

}  // namespace gridgate
