// Takes up changes to the service's files while it runs. Threads may share it.
#pragma once

#include "service/auth/authenticator.h"
#include "service/http/tls.h"

namespace gridgate {

// Does nothing unless systemd started the service.
void tellSystemd(const std::string& state);

class Reloader {
public:
    // It must be made before the certificates are first read, or a change in between would be missed.
    Reloader(Settings& settings, System& system, http::CurrentTls& tls);

    // Reads the configuration, the certificates and the maps. If any is bad it throws, and nothing has changed. Either
    // way it logs the outcome. `site` is null in personal mode, and at a standby.
    ReloadReport reload(SiteAuthenticator* site);

    // Takes up a new host certificate, and new CAs, CRLs and signing policies, which other programs write without
    // telling anyone. To be called every second or so. It only logs a failure, and tries again at the next change.
    void lookForNewCertificates(SiteAuthenticator* site);

private:
    ReloadReport readAll(SiteAuthenticator* site) REQUIRES(mutex_);
    std::string stampOfHost() const;
    std::string stampOfAuthorities() const;

    Settings& settings_;
    System& system_;
    http::CurrentTls& tls_;

    Mutex mutex_;
    std::string host_ GUARDED_BY(mutex_);  // the stamps as they were at the last look
    std::string authorities_ GUARDED_BY(mutex_);
};

}  // namespace gridgate
