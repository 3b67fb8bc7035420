// Verifies callers' X.509 certificates and RFC 3820 proxies against the CAs, CRLs and signing policies that it has
// read. Threads may share it.
#pragma once

#include <unordered_map>

#include "config/settings.h"
#include "service/auth/identity.h"
#include "service/auth/signing_policy.h"
#include "service/records/service_status.h"
#include "system/mutex.h"
#include "system/pem.h"

namespace gridgate {

class CertificateVerifier {
public:
    // Reads all of ca_dir now, and throws Error for a bad file. Given the verifier that it is to replace, it logs a bad
    // file instead, and takes what that one had, so that one CA's trouble keeps no other's new CRL out.
    explicit CertificateVerifier(const Settings& settings, const CertificateVerifier* earlier = nullptr);

    std::vector<AuthorityExpiry> expiries() const;
    Strings authoritiesWithoutPolicy() const;

    // `chain` is the certificates in DER, one after another, the caller's first. Throws a NotAuthorized Error.
    Identity identify(const std::string& chain, Instant now) const;

private:
    struct Authority {
        std::optional<Time> expiry{};  // absent if ca_dir has only its CRL
        std::optional<Time> crlExpiry{};
        std::optional<SigningPolicy> policy{};
    };

    void readCertificates(const std::filesystem::path& file, const CertificateVerifier* earlier);
    bool read(const std::filesystem::path& file, const CertificateVerifier* earlier,
              const std::function<void(const std::string&)>& use);
    Identity verify(std::string_view chain, Instant now) const;
    void checkSigningPolicies(STACK_OF(X509) * chain, int holder) const;

    const Settings& settings_;
    Handle<X509_STORE, X509_STORE_free> store_;
    std::map<std::string, Authority> authorities_;        // by name
    std::map<std::filesystem::path, std::string> texts_;  // of the files that were good

    mutable Mutex mutex_;
    mutable Time remembered_ GUARDED_BY(mutex_);  // the second in which these were verified
    mutable std::unordered_map<std::string, Identity> verified_ GUARDED_BY(mutex_);
};

}  // namespace gridgate
