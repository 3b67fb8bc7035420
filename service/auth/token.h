// Personal mode's one credential: whoever holds the token in the state folder is the person who runs the service.
// Threads may share it.
#pragma once

#include "service/core/caller.h"
#include "system/system.h"

namespace gridgate {

class TokenGuard {
public:
    // Makes the token if there is none.
    TokenGuard(Actor& owner, const Path& file);

    // Every secret that a request carries must be right. Throws a NotAuthorized Error.
    Caller admit(const Strings& secrets) const;

private:
    Caller owner_;
    std::string token_;
};

}  // namespace gridgate
