#include "service/auth/token_authenticator.h"

#include <openssl/crypto.h>

#include "model/error.h"
#include "system/hmac.h"
#include "system/random.h"

namespace gridgate {
namespace {

bool areSameSecret(std::string_view left, std::string_view right) {
    return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

}  // namespace

TokenAuthenticator::TokenAuthenticator(UserAccess& owner, const Path& file)
    : owner_{"account:" + owner.account().name, owner.account().name, Role::Admin},
      token_(trim(owner.read(file).value_or(""))) {
    if (token_.empty()) token_ = randomHex(32);
    owner.write(file, token_ + "\n");  // also takes back any wider permissions
}

Caller TokenAuthenticator::admit(const Peer& /*peer*/, const Secrets& secrets, AuditEntry& audit) {
    if (secrets.empty()) {
        fail(ErrorKind::NotAuthorized,
             "no credentials: send the token from the service's state folder as a Bearer token, "
             "or as the password in HTTP Basic or a WS-Security UsernameToken");
    }
    for (const auto& [user, secret] : secrets) {
        if (areSameSecret(secret, token_)) continue;
        fail(ErrorKind::NotAuthorized,
             "wrong token; the right one is in the file \"token\" in the service's state folder");
    }
    return admitted(audit);
}

std::optional<std::string> TokenAuthenticator::issuePass(Time expires) const {
    const std::string time = std::to_string(expires.time_since_epoch().count());
    return time + "." + hmacOf("pass " + time, token_);
}

Caller TokenAuthenticator::admitPass(std::string_view pass, Time now, AuditEntry& audit) const {
    const Time expires{Seconds(parseNumber(split(pass, ".").front()).value_or(0))};
    if (expires <= now || !areSameSecret(pass, issuePass(expires).value()))
        fail(ErrorKind::Forbidden, "this pass has expired or is wrong; gridgate dashboard gives a new one");
    Caller caller = admitted(audit);
    for (const Right right : {Right::Create, Right::Upload, Right::Modify, Right::Cancel})
        caller.withheld[right] = "a pass only reads; use the token";
    caller.withheld[Right::ReadFiles] = "a pass does not open a job's files; use the token";
    caller.withheld[Right::IssuePass] = "a pass cannot renew itself; gridgate dashboard gives a new one";
    return caller;
}

Caller TokenAuthenticator::admitted(AuditEntry& audit) const {
    audit.identity = owner_.identity;
    audit.account = owner_.account;
    return owner_;
}

}  // namespace gridgate
