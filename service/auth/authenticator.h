// Proves who is calling, and works out their account, role and rights. Threads may share it.
#pragma once

#include "model/peer.h"
#include "service/records/audit_entry.h"
#include "service/records/caller.h"

namespace gridgate {

class SiteAuthenticator;

class Authenticator {
public:
    virtual ~Authenticator() = default;

    // Throws a NotAuthorized Error for a caller who is not proven, and a Forbidden Error for one who is proven but may
    // not use the service. Either way, it has put what it did find out in `audit`.
    virtual Caller admit(const Peer& peer, const Secrets& secrets, AuditEntry& audit) = 0;

    // Throws a NotAuthorized Error if the peer has shown a certificate so bad that admit() would refuse any password.
    virtual void checkCertificate(const Peer& /*peer*/) const {}

    // Whether a SOAP envelope may carry the password, so that a request without one in its headers may yet be admitted.
    virtual bool takesPasswords() const { return true; }

    // A pass stands in for the credentials of requests that only read, so that a browser need not hold them. Where the
    // service has no passes, issuePass() gives nothing. admitPass() throws Error for a pass that is not good at `now`.
    virtual std::optional<std::string> issuePass(Time /*expires*/) const { return std::nullopt; }
    virtual Caller admitPass(std::string_view /*pass*/, Time /*now*/, AuditEntry& /*audit*/) const {
        fail(ErrorKind::NotAuthorized, "a site takes no pass; use your certificate, or your name and password");
    }

    // The accounts that an identity's jobs may run as, now or later. Empty for one that the service does not know.
    virtual std::set<std::string> accountsOf(const std::string& /*identity*/) const { return {}; }

    // For what only a site has: its files, bans and pools. Null in personal mode.
    virtual SiteAuthenticator* site() { return nullptr; }
};

}  // namespace gridgate
