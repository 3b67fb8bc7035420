#include "service/daemon.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>

#include <csignal>

#include "backends/catalogue.h"
#include "model/zone.h"
#include "service/http/listener.h"
#include "service/http/server.h"
#include "service/web/router.h"
#include "system/posix_system.h"

namespace gridgate {
namespace {

// Makes the file, for its owner only, if it is not there.
Descriptor openPrivately(const Path& path) {
    Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    if (!file) failWithErrno("open", path.native());
    return file;
}

Descriptor lockStateDir(const Path& stateDir) {
    Descriptor lock = openPrivately(stateDir / "lock");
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
    descriptors.rlim_cur =
        std::clamp<rlim_t>(limits.connections + kForOtherUses, descriptors.rlim_cur, descriptors.rlim_max);
    ::setrlimit(RLIMIT_NOFILE, &descriptors);
}

// Before any thread is made, so that they all inherit the mask.
sigset_t blockStopSignals() {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);  // a file at its size limit is then an error like a full disk
    std::signal(SIGCHLD, SIG_DFL);  // if it were inherited as ignored, exit codes would be thrown away
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    if (std::signal(SIGHUP, SIG_DFL) == SIG_IGN) {
        std::signal(SIGHUP, SIG_IGN);  // as nohup asks
    } else {
        sigaddset(&signals, SIGHUP);
    }
    ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    return signals;
}

}  // namespace

void runDaemon(const Settings& settings) {
    const sigset_t stopSignals = blockStopSignals();
    allowDescriptorsFor(settings.limits);
    // A wrong setting should leave no folders behind.
    makeTranslator(settings);
    if (!settings.timezone.empty()) Zone{settings.timezone};
    http::checkListenAddress(settings.listen);

    PosixSystem system;
    system.makeFolder(settings.stateDir);
    const Descriptor lock = lockStateDir(settings.stateDir);
    system.makeFolder(settings.jobsDir);
    log::open(settings.log);
    http::Listener listener = http::listenOn(settings.listen);
    const TokenGuard guard(system, settings.stateDir / "token");

    const Path storeFile = settings.stateDir / "state.db";
    openPrivately(storeFile);
    Store store(storeFile, settings.backend);
    const std::unique_ptr<Backend> backend = makeBackend(settings, system);
    Core core(settings, system, *backend, store);
    Router router(core, guard, settings.publicUrl.empty() ? listener.url : settings.publicUrl);
    core.start();
    const http::Server server(std::move(listener.socket), settings.limits,
                              [&](const http::Request& request) { return router.answer(request); });

    const Path urlFile = settings.stateDir / "url";
    system.write(urlFile, listener.url + "\n");
    log::info("gridgate {} started with the {} backend; state is in {}", GRIDGATE_VERSION, settings.backend,
              settings.stateDir.native());
    fmt::print("listening on {}\n", listener.url);
    std::fflush(stdout);

    int signal = 0;
    ::sigwait(&stopSignals, &signal);
    log::info("stopping; jobs carry on");
    core.context().jobs.endWaits();
    system.abandonCommands();
    system.remove(urlFile);
}

}  // namespace gridgate
