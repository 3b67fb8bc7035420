// Verifies callers' X.509 certificates and RFC 3820 proxies against the CAs and CRLs that it has read. Threads may
// share it.
#pragma once

#include <unordered_map>

#include "config/settings.h"
#include "service/auth/identity.h"
#include "system/mutex.h"
#include "system/pem.h"

namespace gridgate {

class CertificateVerifier {
public:
    // Reads all of ca_dir now, and throws Error for a bad file.
    explicit CertificateVerifier(const Settings& settings);

    // `chain` is the certificates in DER, one after another, the caller's first. Throws a NotAuthorized Error.
    Identity identify(const std::string& chain, Instant now) const;

private:
    Identity verify(std::string_view chain, Instant now) const;

    const Settings& settings_;
    Handle<X509_STORE, X509_STORE_free> store_;

    mutable Mutex mutex_;
    mutable Time remembered_ GUARDED_BY(mutex_);  // the second in which these were verified
    mutable std::unordered_map<std::string, Identity> verified_ GUARDED_BY(mutex_);
};

}  // namespace gridgate
