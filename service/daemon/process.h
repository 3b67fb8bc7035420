// What lasts for as long as gridgated does, whether it leads or not: its address, its certificate, and its signals.
// For the main thread.
#pragma once

#include <csignal>

#include "service/daemon/reloader.h"
#include "service/http/listener.h"
#include "service/http/server.h"
#include "system/posix_system.h"

namespace gridgate {

// Must be called before any thread is made, so that they all inherit the mask.
sigset_t blockSignals(const Settings& settings);

class Process {
public:
    // Reads the certificate, and throws Error if it cannot.
    Process(Settings& settings, PosixSystem& system, http::Listener listener, const sigset_t& signals);

    // The address that replies name. It ends in a slash.
    std::string publicUrl() const;

    // With a database, several servers may take connections at once, so that one can follow another without a gap.
    // Without one, there is only ever one server.
    std::unique_ptr<http::Server> serve(http::Handler handler);

    // Says where the service listens, to whoever started it. Only the first call does anything.
    void announce();

    // Takes up new certificates and reloads, for as long as `goesOn` holds, which is asked ten times a second. False if
    // the process must stop. `authenticator` is null while there is none.
    bool runWhile(const std::function<bool()>& goesOn, SiteAuthenticator* authenticator,
                  const std::function<void()>& reload);

    // Refuses new connections once the servers have stopped, and ends the process within a few seconds.
    void beginToStop();

    Settings& settings;
    PosixSystem& system;
    http::CurrentTls tls;
    Reloader reloader{settings, system, tls};

private:
    http::Listener listener_;
    const sigset_t signals_;
    Moment nextLookAtCertificates_{};
    bool hasAnnounced_ = false;
};

}  // namespace gridgate
