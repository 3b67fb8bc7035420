// Personal mode's one credential: whoever holds the token in the state folder is the person who runs the service.
// Threads may share it.
#pragma once

#include "service/auth/authenticator.h"

namespace gridgate {

constexpr const char* kTokenFile = "token";  // in state_dir

class TokenAuthenticator : public Authenticator {
public:
    // Makes the token if there is none.
    TokenAuthenticator(UserAccess& owner, const Path& file);

    // Every secret that a request carries must be right.
    Caller admit(const Peer& peer, const Secrets& secrets, AuditEntry& audit) override;

    // A pass is its expiry, signed with the token, so it outlasts a restart and ends with the token.
    std::optional<std::string> issuePass(Time expires) const override;
    Caller admitPass(std::string_view pass, Time now, AuditEntry& audit) const override;

private:
    Caller admitted(AuditEntry& audit) const;

    Caller owner_;
    std::string token_;
};

}  // namespace gridgate
