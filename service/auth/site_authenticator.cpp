#include "service/auth/site_authenticator.h"

#include "service/auth/membership.h"

namespace gridgate {
namespace {

std::string waysIn(const Settings& settings) {
    Strings ways;
    if (!settings.tls.caDir.empty() && settings.tls.isOn()) ways.emplace_back("a certificate or proxy");
    if (!settings.auth.issuers.empty()) ways.emplace_back("a Bearer token");
    if (!settings.auth.passwords.empty()) ways.emplace_back("a name and password");
    return join(ways, ", or ");
}

}  // namespace

SiteFiles::SiteFiles(const Settings& settings, System& system)
    : accounts(system.readSiteFile(settings.auth.gridmap), settings) {
    const AuthSettings& auth = settings.auth;
    if (!auth.bans.empty()) bans = NameMap(system.readSiteFile(auth.bans), MapKind::Bans, auth.bans);
    if (!auth.passwords.empty()) passwords = parsePasswordFile(system.readSiteFile(auth.passwords), auth.passwords);
    if (std::error_code ignored; !auth.vomsDir.empty() && !is_directory(auth.vomsDir, ignored))
        fail(ErrorKind::Invalid, "auth.voms_dir {} is not a folder that {} can read", auth.vomsDir.native(),
             settings.serviceUser);
}

SiteAuthenticator::SiteAuthenticator(const Settings& settings, System& system, Store& store)
    : settings_(settings), system_(system), leases_(store, system), bans_(store), bearers_(settings, store) {
    reload();
}

void SiteAuthenticator::reload() {
    auto files = std::make_shared<const SiteFiles>(settings_, system_);
    auto verifier = settings_.tls.caDir.empty() ? nullptr : std::make_shared<const CertificateVerifier>(settings_);
    const Lock lock(mutex_);
    files_ = std::move(files);
    certificates_ = std::move(verifier);
}

void SiteAuthenticator::reloadAuthorities() {
    auto verifier = std::make_shared<const CertificateVerifier>(settings_, certificates().get());
    const Lock lock(mutex_);
    certificates_ = std::move(verifier);
}

std::shared_ptr<const CertificateVerifier> SiteAuthenticator::certificates() const {
    const Lock lock(mutex_);
    return certificates_;
}

std::optional<std::string> SiteAuthenticator::holderOf(const std::string& chain) const {
    const std::shared_ptr<const CertificateVerifier> verifier = certificates();
    return verifier ? std::optional(verifier->identify(chain, system_.now()).name) : std::nullopt;
}

std::vector<AuthorityExpiry> SiteAuthenticator::authorities() const {
    const std::shared_ptr<const CertificateVerifier> verifier = certificates();
    return verifier ? verifier->expiries() : std::vector<AuthorityExpiry>();
}

std::shared_ptr<const SiteFiles> SiteAuthenticator::currentFiles() const {
    const Lock lock(mutex_);
    return files_;
}

void SiteAuthenticator::checkCertificate(const Peer& peer) const {
    if (!peer.certificates.empty()) holderOf(peer.certificates);
}

Caller SiteAuthenticator::admit(const Peer& peer, const Secrets& secrets, AuditEntry& audit) {
    const std::shared_ptr<const SiteFiles> files = currentFiles();
    // Only a name that exists is kept, since an unknown one may be a password in the wrong field.
    if (!secrets.empty() && files->passwords.contains(secrets[0].user.value_or("")))
        audit.claimed = "user:" + *secrets[0].user;
    const Identity identity = identify(*files, peer, secrets);
    audit.claimed.clear();
    audit.identity = identity.name;
    Caller caller = authorise(*files, identity);
    audit.account = caller.account;
    audit.vo = caller.membership.vo;
    return caller;
}

Identity SiteAuthenticator::identify(const SiteFiles& files, const Peer& peer, const Secrets& secrets) {
    std::optional<Identity> holder;
    if (!peer.certificates.empty()) holder = certificates()->identify(peer.certificates, system_.now());
    if (secrets.size() > 1) fail(ErrorKind::NotAuthorized, "the request has several tokens or passwords; send one");
    if (secrets.empty() && !holder) fail(ErrorKind::NotAuthorized, "no credentials: send {}", waysIn(settings_));
    if (secrets.empty()) return *holder;
    if (!secrets[0].user) return bearers_.identify(secrets[0].text, system_.now());
    if (settings_.auth.passwords.empty())
        fail(ErrorKind::NotAuthorized, "this site takes no passwords; send {}", waysIn(settings_));
    return passwords_.identify(files.passwords, secrets[0], peer.address, system_);
}

Caller SiteAuthenticator::authorise(const SiteFiles& files, const Identity& identity) {
    const AuthSettings& auth = settings_.auth;
    if (files.bans.find(identity) != nullptr || bans_.cover(identity))
        fail(ErrorKind::Forbidden, "{} is banned from this site", identity.name);
    Caller caller{.identity = identity.name, .withheld = identity.withheld, .attributes = identity.attributes};
    caller.membership = membershipOf(identity, *settings_.vos.held());
    const auto has = [&](const Reloadable<Strings>& role) {
        return hasRole(*role.held(), identity, caller.membership);
    };
    if (has(auth.monitors)) caller.role = Role::Monitor;
    if (has(auth.admins)) caller.role = Role::Admin;
    const auto withhold = [&](Right right, const std::string& why) { caller.withheld.try_emplace(right, why); };

    if (caller.withheld.contains(Right::Create)) withhold(Right::Upload, caller.withheld.at(Right::Create));
    if (caller.role == Role::Monitor) {
        for (const Right right : {Right::Create, Right::Upload, Right::Modify, Right::Cancel})
            withhold(right, "a monitor may read, but change nothing");
    } else {
        try {
            Leases::Held held = files.accounts.accountOf(identity, leases_);
            caller.account = std::move(held.account);
            caller.hold = std::move(held.hold);
        } catch (const Error& error) {
            if (caller.role != Role::Admin && error.kind() != ErrorKind::LimitReached) throw;
            withhold(Right::Create, error.what());
        }
    }
    if (caller.role != Role::Admin) {
        withhold(Right::Manage, "only an admin may manage the service (auth.admins)");
        if (!has(auth.reservers)) withhold(Right::Reserve, "you may not make reservations here (auth.reservers)");
        if (!has(auth.suspenders))
            withhold(Right::Suspend,
                     "this scheduler lets only operators suspend and resume, and you may not (auth.suspenders)");
    }
    return caller;
}

}  // namespace gridgate
