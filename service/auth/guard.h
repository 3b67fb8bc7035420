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

    // A pass stands in for the credentials of requests that only read, so that a browser need not hold them. It is
    // empty where there are none. The second throws an Error for one that is not good at that time.
    virtual std::string issuePass(Time /*expires*/) const { return ""; }
    virtual Caller admitPass(std::string_view /*pass*/, Time /*now*/, AuditEntry& /*audit*/) const {
        fail(ErrorKind::NotAuthorized, "a site takes no pass; use your certificate, or your name and password");
    }

    // If not, a caller can be judged before the envelope is parsed.
    virtual bool takesPasswords() const { return true; }

    // Reads its files again. If it throws Error, nothing has changed.
    virtual void reload() {}
};

}  // namespace gridgate
