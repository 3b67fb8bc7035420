// Verifies WLCG and SciTokens bearer tokens. Threads may share it.
#pragma once

#include "config/settings.h"
#include "service/auth/identity.h"
#include "service/auth/issuer_keys.h"

namespace gridgate {

class BearerVerifier {
public:
    BearerVerifier(const Settings& settings, Store& store);

    // Throws an Error that quotes nothing of the token.
    Identity identify(const std::string& text, Instant now);

private:
    const AuthSettings& settings_;
    std::map<std::string, IssuerKeys> issuers_;
};

}  // namespace gridgate
