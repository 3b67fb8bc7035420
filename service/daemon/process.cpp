#include "service/daemon/process.h"

#include <fcntl.h>

#include <thread>

#include "system/log.h"

namespace gridgate {
namespace {

bool hasFilesToReload(const Settings& settings) {
    return settings.isSite() || settings.tls.isOn();
}

// Whatever has been acknowledged is on disk, so a part that will not stop can be cut off, as by a crash.
void exitSoon(int code) {
    constexpr Seconds kLongestStop(8);
    const auto cutOff = [=] {
        std::this_thread::sleep_for(kLongestStop);
        log::warning("some work has not stopped within {}, and is cut off; nothing is lost", readable(kLongestStop));
        std::_Exit(code);
    };
    try {
        std::thread(cutOff).detach();
    } catch (const std::system_error& error) {
        log::warning("cannot limit the time that stopping takes: {}", error.what());
    }
}

}  // namespace

sigset_t blockSignals(const Settings& settings) {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);  // a file at its size limit is then an error like a full disk
    std::signal(SIGCHLD, SIG_DFL);  // if it were inherited as ignored, exit codes would be thrown away
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    if (std::signal(SIGHUP, SIG_DFL) == SIG_IGN && !hasFilesToReload(settings)) {
        std::signal(SIGHUP, SIG_IGN);  // as nohup asks
    } else {
        sigaddset(&signals, SIGHUP);
    }
    ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    return signals;
}

Process::Process(Settings& settings, PosixSystem& system, http::Listener listener, const sigset_t& signals)
    : settings(settings), system(system), listener_(std::move(listener)), signals_(signals) {
    tls.set(http::loadTls(settings.tls, system));
}

std::string Process::publicUrl() const {
    const std::string url = settings.publicUrl.empty() ? listener_.url : settings.publicUrl;
    return url.ends_with('/') ? url : url + '/';
}

std::unique_ptr<http::Server> Process::serve(http::Handler handler) {
    Descriptor socket = settings.hasDatabase() ? Descriptor(::fcntl(listener_.socket.get(), F_DUPFD_CLOEXEC, 0))
                                               : std::move(listener_.socket);
    if (!socket) failWithErrno("share", "the listening socket");
    return std::make_unique<http::Server>(std::move(socket), tls, settings.limits, std::move(handler));
}

void Process::announce() {
    if (std::exchange(hasAnnounced_, true)) return;
    system.write(settings.stateDir / "url", listener_.url + "\n");
    log::info("gridgate {} started with the {} backend; state is in {}", GRIDGATE_VERSION, settings.backend,
              settings.hasDatabase() ? "PostgreSQL" : settings.stateDir.native());
    fmt::print("listening on {}\n", listener_.url);
    std::fflush(stdout);
    tellSystemd("READY=1\nSTATUS=listening on " + listener_.url);
}

bool Process::runWhile(const std::function<bool()>& goesOn, SiteAuthenticator* authenticator,
                       const std::function<void()>& reload) {
    const timespec pause{0, std::chrono::nanoseconds(Milliseconds(100)).count()};
    while (goesOn()) {
        if (!system.isWhole()) return false;
        const int signal = ::sigtimedwait(&signals_, nullptr, &pause);
        if (signal > 0 && (signal != SIGHUP || !hasFilesToReload(settings))) return false;
        try {
            if (signal > 0) reload();
        } catch (const Error&) {  // it has been logged
        }
        if (system.steadyNow() < nextLookAtCertificates_) continue;
        reloader.lookForNewCertificates(authenticator);
        nextLookAtCertificates_ = system.steadyNow() + Seconds(1);
    }
    return true;
}

void Process::beginToStop() {
    log::info("stopping; jobs carry on");
    tellSystemd("STOPPING=1");
    exitSoon(system.isWhole() ? 0 : 1);
    listener_.socket = Descriptor();
    system.remove(settings.stateDir / "url");
}

}  // namespace gridgate
