// Site mode's guard: it proves an identity by certificate, token or password, and finds its account and rights.
#pragma once

#include "service/auth/account_map.h"
#include "service/auth/bearer.h"
#include "service/auth/certificates.h"
#include "service/auth/guard.h"
#include "service/auth/passwords.h"

namespace gridgate {

// What is read from the site's files, and replaced as a whole.
struct SiteFiles {
    // Throws an Error that names the file at fault.
    SiteFiles(const Settings& settings, System& system);

    AccountMap accounts;
    NameMap bans;
    PasswordHashes passwords;
    std::optional<CertificateJudge> certificates;
};

class SiteGuard : public Guard {
public:
    SiteGuard(const Settings& settings, System& system, Store& store);

    Caller admit(const http::Peer& peer, const http::Secrets& secrets, AuditEntry& audit) override;
    bool takesPasswords() const override { return !settings_.auth.passwords.empty(); }
    void reload() override;

private:
    Identity identify(const SiteFiles& files, const http::Peer& peer, const http::Secrets& secrets);
    Caller authorise(const SiteFiles& files, const Identity& identity);

    const Settings& settings_;
    System& system_;
    Leases leases_;
    BearerJudge bearers_;
    PasswordJudge passwords_;

    std::mutex mutex_;
    std::shared_ptr<const SiteFiles> files_;
};

}  // namespace gridgate
