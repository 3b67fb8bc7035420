#include "service/daemon/daemon.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/file.h>
#include <sys/resource.h>

#include "model/zone.h"
#include "service/daemon/failover.h"
#include "service/daemon/gateway.h"
#include "service/daemon/privileges.h"
#include "service/daemon/scheduler_checks.h"
#include "service/notify/addresses.h"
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

void serveAlone(Process& process) {
    const Settings& settings = process.settings;
    Store store(settings.stateDir / kStoreFile, settings.backend, sealerOf(settings, process.system));
    Gateway gateway(process, store);
    const std::unique_ptr<http::Server> server = process.serve(std::bind_front(&Gateway::open, &gateway));
    process.announce();
    gateway.runWhile([] { return true; });
    process.beginToStop();
    gateway.interrupt();
}

// At a site, this drops root's rights.
std::unique_ptr<PosixSystem> systemFor(const Settings& settings) {
    if (!settings.isSite()) return std::make_unique<PersonalSystem>(settings.jobsDir);
    makeSiteFolders(settings);
    return dropPrivileges(settings);
}

}  // namespace

void runDaemon(Settings settings) {
    const sigset_t signals = blockSignals(settings);
    allowDescriptorsFor(settings.limits);
    giveBackLargeBuffers();
    // A wrong setting should leave no folders behind.
    Strings warnings = withdrawUnusableCategories(settings);
    transfer::policyOf(settings);
    notify::checkSettings(settings.notify);
    if (!settings.timezone.empty()) Zone{settings.timezone};
    http::checkListenAddress(settings.listen, settings.tls.isOn());
    if (settings.hasDatabase()) std::ranges::move(checkSharing(settings), std::back_inserter(warnings));

    std::optional<http::Listener> listener;
    if (settings.isSite()) {
        checkSiteMode(settings);
        listener = http::listenOn(settings.listen, settings.tls.isOn());  // the port may be a privileged one
    }
    const std::unique_ptr<PosixSystem> system = systemFor(settings);
    system->makeFolder(settings.stateDir);
    const Descriptor lock = lockStateDir(settings.stateDir);

    log::open(settings.log);
    if (settings.hasDatabase()) {
        checkNoOwnStore(settings);
    } else if (const auto unfit = whyUnfitForStore(settings.stateDir)) {
        warnings.push_back(*unfit);
    }
    if (const auto unused = Zone::whyVariableIsUnused(); unused && settings.timezone.empty())
        warnings.push_back(*unused);
    for (const std::string& warning : warnings) log::warning("{}", warning);
    Process process(settings, *system,
                    listener ? std::move(*listener) : http::listenOn(settings.listen, settings.tls.isOn()), signals);
    settings.hasDatabase() ? serveWithStandbys(process) : serveAlone(process);
    if (!system->isWhole())
        fail(ErrorKind::Unavailable, "gridgate-runner has ended, and only root can start it; start the service again");
}

void runCopy(const Settings& settings, CopyTo target) {
    if (!settings.hasDatabase()) fail(ErrorKind::Invalid, "--copy-state needs a --config that has database");
    checkSharing(settings);
    if (settings.isSite()) checkSiteMode(settings);
    const std::unique_ptr<PosixSystem> system = systemFor(settings);
    system->makeFolder(settings.stateDir);
    const Descriptor lock = lockStateDir(settings.stateDir);
    fmt::print("{}\n", copyState(target, settings, *system));
}

}  // namespace gridgate
