// Site mode's Authenticator. It proves an identity by certificate, token or password, and finds its account and rights.
#pragma once

#include "service/auth/account_map.h"
#include "service/auth/authenticator.h"
#include "service/auth/bearer.h"
#include "service/auth/certificates.h"
#include "service/auth/passwords.h"
#include "system/mutex.h"

namespace gridgate {

// What is read from the site's files, and replaced as a whole.
struct SiteFiles {
    // Throws an Error that names the file at fault.
    SiteFiles(const Settings& settings, System& system);

    AccountMap accounts;
    NameMap bans;
    PasswordHashes passwords;
    std::optional<CertificateVerifier> certificates;
};

class SiteAuthenticator : public Authenticator {
public:
    SiteAuthenticator(const Settings& settings, System& system, Store& store);

    Caller admit(const Peer& peer, const Secrets& secrets, AuditEntry& audit) override;
    void checkCertificate(const Peer& peer) const override;
    bool takesPasswords() const override { return !settings_.auth.passwords.empty(); }
    std::set<std::string> accountsOf(const std::string& identity) const override {
        return currentFiles()->accounts.possibleAccountsOf(identity);
    }
    void reload() override;

private:
    std::shared_ptr<const SiteFiles> currentFiles() const;
    Identity identify(const SiteFiles& files, const Peer& peer, const Secrets& secrets);
    Caller authorise(const SiteFiles& files, const Identity& identity);

    const Settings& settings_;
    System& system_;
    Leases leases_;
    BearerVerifier bearers_;
    PasswordVerifier passwords_;

    mutable Mutex mutex_;
    std::shared_ptr<const SiteFiles> files_ GUARDED_BY(mutex_);
};

}  // namespace gridgate
