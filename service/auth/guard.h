// Decides who is calling. Threads may share it.
#pragma once

#include "service/auth/audit.h"
#include "service/core/caller.h"
#include "service/http/message.h"

namespace gridgate {

class Guard {
public:
    virtual ~Guard() = default;

    // Throws a NotAuthorized or Forbidden Error. What was proven before that is in `audit`.
    virtual Caller admit(const http::Peer& peer, const http::Secrets& secrets, AuditEntry& audit) = 0;

    // If not, a caller can be judged before the envelope is parsed.
    virtual bool takesPasswords() const { return true; }

    // Reads its files again. If it throws Error, nothing has changed.
    virtual void reload() {}
};

}  // namespace gridgate
