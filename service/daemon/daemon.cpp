#include "service/daemon/daemon.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/file.h>
#include <sys/resource.h>

#include <csignal>

#include "backends/catalogue.h"
#include "model/zone.h"
#include "service/arc/front_end.h"
#include "service/auth/site_authenticator.h"
#include "service/auth/token_authenticator.h"
#include "service/daemon/privileges.h"
#include "service/daemon/reloader.h"
#include "service/daemon/scheduler_checks.h"
#include "service/daemon/service.h"
#include "service/http/listener.h"
#include "service/http/server.h"
#include "service/notify/addresses.h"
#include "service/rest/front_end.h"
#include "service/soap/endpoint.h"
#include "service/store/location.h"
#include "system/worker_systems.h"
#include "transfer/allow_list.h"

namespace gridgate {
namespace {

Descriptor lockStateDir(const Path& stateDir) {
    const Path path = stateDir / "lock";
    Descriptor lock(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    if (!lock) failWithErrno("open", path.native());
    if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
        fail(ErrorKind::Unavailable, "another gridgated is using {}; stop it, or give another --state-dir",
             stateDir.native());
    }
    return lock;
}

void allowDescriptorsFor(const Limits& limits) {
    constexpr int64_t kForOtherUses = 1024;
    rlimit descriptors{};
    ::getrlimit(RLIMIT_NOFILE, &descriptors);
    descriptors.rlim_cur = std::clamp<rlim_t>(limits.connections + limits.listeners + kForOtherUses,
                                              descriptors.rlim_cur, descriptors.rlim_max);
    ::setrlimit(RLIMIT_NOFILE, &descriptors);
}

// Left to itself, the allocator would keep what each long reply once took, in the arena of each thread.
void giveBackLargeBuffers() {
    ::mallopt(M_MMAP_THRESHOLD, kMiB);
    ::mallopt(M_TRIM_THRESHOLD, 4 * kMiB);
}

bool hasFilesToReload(const Settings& settings) {
    return settings.isSite() || settings.tls.isOn();
}

// Before any thread is made, so that they all inherit the mask.
sigset_t blockSignals(bool reloads) {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);  // a file at its size limit is then an error like a full disk
    std::signal(SIGCHLD, SIG_DFL);  // if it were inherited as ignored, exit codes would be thrown away
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    if (std::signal(SIGHUP, SIG_DFL) == SIG_IGN && !reloads) {
        std::signal(SIGHUP, SIG_IGN);  // as nohup asks
    } else {
        sigaddset(&signals, SIGHUP);
    }
    ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    return signals;
}

// 0 if the system has lost a part.
int awaitSignal(const sigset_t& signals, const PosixSystem& system, const std::function<void()>& eachSecond) {
    const timespec second{1, 0};
    while (system.isWhole()) {
        if (const int signal = ::sigtimedwait(&signals, nullptr, &second); signal > 0) return signal;
        eachSecond();
    }
    return 0;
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

std::unique_ptr<Authenticator> makeAuthenticator(const Settings& settings, PosixSystem& system, Store& store) {
    if (settings.isSite()) return std::make_unique<SiteAuthenticator>(settings, system, store);
    return std::make_unique<TokenAuthenticator>(system, settings.stateDir / "token");
}

std::optional<Sealer> sealerOf(const Settings& settings, System& system) {
    const Path& file = settings.credentialKeyFile;
    return file.empty() ? std::nullopt : std::optional(Sealer(system.readSiteFile(file), file));
}

std::unique_ptr<http::Exchange> route(const http::Request& request, const http::Routes& routes,
                                      const rest::FrontEnd& rest) {
    if (std::unique_ptr<http::Exchange> refusal = rest.refusalOfOtherSites(request)) return refusal;
    if (std::unique_ptr<http::Exchange> exchange = routes.open(request)) return exchange;
    return rest.unrouted(request, routes.methodsFor(request));
}

void serve(Settings& settings, PosixSystem& system, http::Listener listener, const sigset_t& signals) {
    http::CurrentTls tls;
    Reloader reloader(settings, system, tls);
    tls.set(http::loadTls(settings.tls, system));
    Store store(settings.stateDir / kStoreFile, settings.backend, sealerOf(settings, system));
    const std::unique_ptr<Authenticator> authenticator = makeAuthenticator(settings, system, store);
    const std::unique_ptr<Backend> backend = makeBackend(settings, system);
    Service service(settings, system, *backend, store, *authenticator);
    service.certificateExpiry = [&tls] { return http::expiryOf(tls.get()); };
    service.reload = [&] {
        ReloadReport report = reloader.reload(*authenticator);
        service.changeFeed.endAll();  // a listener may just have been banned, or have lost a role
        service.dispatcher.task().wake();
        return report;
    };

    std::string url = settings.publicUrl.empty() ? listener.url : settings.publicUrl;
    if (!url.ends_with('/')) url += '/';
    const rest::FrontEnd rest(service.api, {url, store.id(), settings.tls.isOn(), settings.limits.nesting});
    http::Routes routes;
    routes.add(soap::routes(settings, service.api, url));
    routes.add(rest.routes());
    if (settings.tls.isOn()) routes.add(arc::routes(settings, service.api));

    service.start();
    const http::Server server(std::move(listener.socket), tls, settings.limits,
                              [&](const http::Request& request) { return route(request, routes, rest); });

    const Path urlFile = settings.stateDir / "url";
    system.write(urlFile, listener.url + "\n");
    log::info("gridgate {} started with the {} backend; state is in {}", GRIDGATE_VERSION, settings.backend,
              settings.stateDir.native());
    fmt::print("listening on {}\n", listener.url);
    std::fflush(stdout);
    tellSystemd("READY=1\nSTATUS=listening on " + listener.url);

    const auto lookForNewCertificates = [&] { reloader.lookForNewCertificates(*authenticator); };
    while (awaitSignal(signals, system, lookForNewCertificates) == SIGHUP && hasFilesToReload(settings)) {
        try {
            service.reload();
        } catch (const Error&) {  // it has been logged
        }
    }
    log::info("stopping; jobs carry on");
    tellSystemd("STOPPING=1");
    exitSoon(system.isWhole() ? 0 : 1);
    service.waits.endAll();
    system.abandonCommands();
    system.remove(urlFile);
    if (!system.isWhole())
        fail(ErrorKind::Unavailable, "gridgate-runner has ended, and only root can start it; start the service again");
}

}  // namespace

void runDaemon(Settings settings) {
    const sigset_t signals = blockSignals(hasFilesToReload(settings));
    allowDescriptorsFor(settings.limits);
    giveBackLargeBuffers();
    // A wrong setting should leave no folders behind.
    Strings warnings = withdrawUnusableCategories(settings);
    transfer::policyOf(settings);
    notify::checkSettings(settings.notify);
    if (!settings.timezone.empty()) Zone{settings.timezone};
    http::checkListenAddress(settings.listen, settings.tls.isOn());

    std::optional<http::Listener> listener;
    std::unique_ptr<PosixSystem> system;
    if (settings.isSite()) {
        checkSiteMode(settings);
        listener = http::listenOn(settings.listen, settings.tls.isOn());  // the port may be a privileged one
        makeSiteFolders(settings);
        system = dropPrivileges(settings);
    } else {
        system = std::make_unique<PersonalSystem>(settings.jobsDir);
    }
    system->makeFolder(settings.stateDir);
    const Descriptor lock = lockStateDir(settings.stateDir);

    log::open(settings.log);
    if (const auto unfit = whyUnfitForStore(settings.stateDir)) warnings.push_back(*unfit);
    if (const auto unused = Zone::whyVariableIsUnused(); unused && settings.timezone.empty())
        warnings.push_back(*unused);
    for (const std::string& warning : warnings) log::warning("{}", warning);
    serve(settings, *system, listener ? std::move(*listener) : http::listenOn(settings.listen, settings.tls.isOn()),
          signals);
}

}  // namespace gridgate
