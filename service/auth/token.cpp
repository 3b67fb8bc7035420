#include "service/auth/token.h"

#include <openssl/crypto.h>

#include "model/error.h"
#include "system/random.h"

namespace gridgate {

TokenGuard::TokenGuard(Actor& owner, const Path& file)
    : owner_{"account:" + owner.account().name, owner.account().name, Role::Admin},
      token_(trim(owner.read(file).value_or(""))) {
    if (token_.empty()) token_ = randomHex(32);
    owner.write(file, token_ + "\n");  // also takes back any wider permissions
}

Caller TokenGuard::admit(const http::Peer& /*peer*/, const http::Secrets& secrets, AuditEntry& audit) {
    if (secrets.empty()) {
        fail(ErrorKind::NotAuthorized,
             "no credentials: send the token from the service's state folder as a Bearer token, "
             "or as the password in HTTP Basic or a WS-Security UsernameToken");
    }
    for (const auto& [user, secret] : secrets) {
        if (secret.size() == token_.size() && CRYPTO_memcmp(secret.data(), token_.data(), token_.size()) == 0) continue;
        fail(ErrorKind::NotAuthorized,
             "wrong token; the right one is in the file \"token\" in the service's state folder");
    }
    audit.identity = owner_.identity;
    audit.account = owner_.account;
    return owner_;
}

}  // namespace gridgate
