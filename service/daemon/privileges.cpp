#include "service/daemon/privileges.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/error.h"
#include "system/accounts.h"
#include "system/roots_files.h"
#include "system/worker_systems.h"

namespace gridgate {
namespace {

// By their names alone, since following jobs_dir's links could hang with its share.
bool liesWithin(const Path& inner, const Path& outer) {
    return *inner.lexically_normal().lexically_relative(outer.lexically_normal()).begin() != "..";
}

// Only a new file is given away, since an old name may be a link that the service has left for root to follow.
void makeLogFor(const UnixAccount& service, const Path& log) {
    const Descriptor made(::open(log.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640));
    if (made && ::fchown(made.get(), service.uid, service.gid) != 0) failWithErrno("hand over", log.native());
}

}  // namespace

void checkSiteMode(const Settings& settings) {
    if (::geteuid() != 0) fail(ErrorKind::Invalid, "service_user turns on site mode, which must be started as root");
    for (const std::string& name : {settings.serviceUser, settings.operatorUser}) {
        if (!name.empty() && findAccount(name).uid == 0)
            fail(ErrorKind::Invalid, "service_user and operator_user may not be root; name accounts without privilege");
    }
    if (settings.serviceUser == settings.operatorUser)
        fail(ErrorKind::Invalid, "service_user may not be operator_user, since it reads from the network");
    if (liesWithin(settings.jobsDir, settings.stateDir) || liesWithin(settings.stateDir, settings.jobsDir) ||
        liesWithin(settings.jobsDir, weakly_canonical(settings.stateDir)))
        fail(ErrorKind::Invalid,
             "jobs_dir and state_dir must lie outside each other, since only the service may enter state_dir");
    // Its owner and mode are about to be changed.
    const Path& state = settings.stateDir;
    struct stat status {};
    if (::stat(state.c_str(), &status) == 0 && status.st_uid != findAccount(settings.serviceUser).uid &&
        !is_empty(state)) {
        fail(ErrorKind::Invalid,
             "state_dir {} has files and is not {}'s; name a folder of its own, or chown -R this one", state.native(),
             settings.serviceUser);
    }
}

void makeSiteFolders(const Settings& settings) {
    const UnixAccount service = findAccount(settings.serviceUser);
    const Path& state = settings.stateDir;
    makeOpenFolder(state);
    if (::chown(state.c_str(), service.uid, service.gid) != 0 || ::chmod(state.c_str(), 0700) != 0)
        failWithErrno("hand over", state.native());
    for (const Path& log : {settings.log.file, settings.log.audit, settings.log.commands}) makeLogFor(service, log);
}

std::unique_ptr<PosixSystem> dropPrivileges(const Settings& settings) {
    Descriptor runner = startRunner(settings);
    std::filesystem::current_path("/");
    const UnixAccount service = findAccount(settings.serviceUser);
    becomeAccount(service);
    ::setenv("HOME", service.home.c_str(), 1);  // libpq looks there, and fails at a home that it may not read
#ifdef __SANITIZE_ADDRESS__
    ::prctl(PR_SET_DUMPABLE, 1);  // or the leak checker could not trace its own process
#endif
    return std::make_unique<SiteSystem>(std::move(runner), settings);
}

}  // namespace gridgate
