// Verifies names and passwords. Threads may share it.
#pragma once

#include "model/peer.h"
#include "service/auth/identity.h"
#include "service/auth/password_file.h"
#include "service/auth/throttle.h"
#include "system/mutex.h"

namespace gridgate {

class PasswordVerifier {
public:
    PasswordVerifier();

    // Throws a NotAuthorized Error that does not tell an unknown name from a wrong password.
    Identity identify(const PasswordHashes& hashes, const Secret& secret, const std::string& address,
                      const System& system);

private:
    std::string fingerprint(const std::string& hash, const std::string& password) const;
    bool isRemembered(const std::string& name, const std::string& print);

    const std::string key_;        // for fingerprints
    const std::string decoyHash_;  // takes as long to refuse as a real one
    Throttle throttle_;
    Mutex hashing_;  // one at a time, which bounds what guessing can cost

    Mutex mutex_;
    std::map<std::string, std::string> remembered_
        GUARDED_BY(mutex_);  // a right password's fingerprint, since HTTP sends it each time
};

}  // namespace gridgate
