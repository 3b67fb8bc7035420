#include "service/auth/passwords.h"

#include "system/hmac.h"
#include "system/random.h"

namespace gridgate {

PasswordVerifier::PasswordVerifier() : key_(randomHex(32)), decoyHash_(hashPassword(randomHex(32))) {}

std::string PasswordVerifier::fingerprint(const std::string& hash, const std::string& password) const {
    return hmacOf(join({hash, password}, "\n"), key_);
}

bool PasswordVerifier::isRemembered(const std::string& name, const std::string& print) {
    const Lock lock(mutex_);
    const auto found = remembered_.find(name);
    return found != remembered_.end() && found->second == print;
}

Identity PasswordVerifier::identify(const PasswordHashes& hashes, const Secret& secret, const std::string& address,
                                    const System& system) {
    constexpr size_t kLongestName = 256;
    const std::string name = secret.user.value().substr(0, kLongestName);
    const auto found = hashes.find(name);
    const std::string& hash = found == hashes.end() ? decoyHash_ : found->second;
    const std::string print = fingerprint(hash, secret.text);
    Identity identity{"user:" + name};

    throttle_.check(address, name, system.steadyNow());
    if (isRemembered(name, print)) return identity;
    const Lock turn(hashing_);
    throttle_.check(address, name, system.steadyNow());  // others may have failed, or succeeded, while this one waited
    if (!isRemembered(name, print) && !matchesHash(secret.text, hash)) {
        throttle_.noteFailure(address, name, system.steadyNow());
        fail(ErrorKind::NotAuthorized, "wrong name or password");
    }
    const Lock lock(mutex_);
    remembered_[name] = print;
    return identity;
}

}  // namespace gridgate
