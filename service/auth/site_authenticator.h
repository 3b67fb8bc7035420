// Site mode's Authenticator. It proves an identity by certificate, token or password, and finds its account and rights.
#pragma once

#include "service/auth/account_map.h"
#include "service/auth/authenticator.h"
#include "service/auth/bans.h"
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
    SiteAuthenticator* site() override { return this; }

    // Reads all its files again. If it throws Error, nothing has changed.
    void reload();

    // Reads only ca_dir again. What is bad there stays as it was.
    void reloadAuthorities();

    // Whose chain of certificates this is; nothing if the site has no CAs. Throws a NotAuthorized Error for a bad one.
    std::optional<std::string> holderOf(const std::string& chain) const;

    std::vector<AuthorityExpiry> authorities() const;
    Strings poolAccounts() const { return currentFiles()->accounts.poolAccounts(); }
    std::vector<PoolUse> pools() const { return currentFiles()->accounts.pools(leases_); }
    bool isBannedByFile(const Identity& identity) const { return currentFiles()->bans.find(identity) != nullptr; }
    Leases& leases() { return leases_; }
    Bans& bans() { return bans_; }

private:
    std::shared_ptr<const SiteFiles> currentFiles() const;
    std::shared_ptr<const CertificateVerifier> certificates() const;
    Identity identify(const SiteFiles& files, const Peer& peer, const Secrets& secrets);
    Caller authorise(const SiteFiles& files, const Identity& identity);

    const Settings& settings_;
    System& system_;
    Leases leases_;
    Bans bans_;
    BearerVerifier bearers_;
    PasswordVerifier passwords_;

    mutable Mutex mutex_;
    std::shared_ptr<const SiteFiles> files_ GUARDED_BY(mutex_);
    std::shared_ptr<const CertificateVerifier> certificates_ GUARDED_BY(mutex_);  // null without ca_dir
};

}  // namespace gridgate
