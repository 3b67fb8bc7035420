// Personal mode's one credential: whoever holds the token in the state folder is the person who runs the service.
// Threads may share it.
#pragma once

#include "service/auth/guard.h"

namespace gridgate {

class TokenGuard : public Guard {
public:
    // Makes the token if there is none.
    TokenGuard(Actor& owner, const Path& file);

    // Every secret that a request carries must be right.
    Caller admit(const http::Peer& peer, const http::Secrets& secrets, AuditEntry& audit) override;

private:
    Caller owner_;
    std::string token_;
};

}  // namespace gridgate
