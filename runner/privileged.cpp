#include "runner/privileged.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/map_file.h"
#include "config/schedulers.h"
#include "config/settings_file.h"
#include "runner/worker.h"
#include "system/accounts.h"
#include "system/answer.h"
#include "system/runner_protocol.h"

namespace gridgate::runner {
namespace {

using std::filesystem::path;

constexpr size_t kLongestFirstRequest = 8 * kKiB;

enum class Secrecy { Public, Secret };

Descriptor openRootsFile(const path& name, Secrecy secrecy) {
    Descriptor file(::open(name.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    struct stat status {};
    if (!file || ::fstat(file.get(), &status) != 0) failWithErrno("read", name.native());
    if (!S_ISREG(status.st_mode) || status.st_uid != 0 || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
        fail(ErrorKind::Invalid, "{} must be a file of root's that nobody else can write", name.native());
    }
    if (secrecy == Secrecy::Secret && (status.st_mode & S_IROTH) != 0) {
        fail(ErrorKind::Invalid, "every user can read {}; give it mode 0600", name.native());
    }
    return file;
}

Descriptor openSiteFile(const Settings& settings, const path& name) {
    if (name == settings.tls.key || name == settings.auth.passwords || name == settings.notify.secretFile ||
        name == settings.notify.smtpPasswordFile) {
        return openRootsFile(name, Secrecy::Secret);
    }
    if (name == settings.tls.certificate || name == settings.auth.gridmap || name == settings.auth.bans) {
        return openRootsFile(name, Secrecy::Public);
    }
    fail(ErrorKind::Forbidden, "{} is not a configured file", name.native());
}

bool hasFolder(const Settings& settings, const UnixAccount& account) {
    struct stat status {};
    return ::lstat((settings.jobsDir / account.name).c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
           status.st_uid == account.uid;
}

// The folder lets the last jobs of an account that is no longer mapped be followed after a restart.
UnixAccount permittedUser(const Settings& settings, const MappedAccounts& mapped, const std::string& name) {
    UnixAccount account = findAccountForJobs(name, settings);
    if (!mapped.cover(name) && !hasFolder(settings, account))
        fail(ErrorKind::Forbidden, "{} is not in the gridmap", name);
    return account;
}

Rights become(const Settings& settings, const UnixAccount& account, Strings programs) {
    const path folder = settings.jobsDir / account.name;
    // Where root is squashed this fails, and the account makes the folder itself.
    if (::mkdir(folder.c_str(), 0700) == 0 && ::lchown(folder.c_str(), account.uid, account.gid) != 0)
        ::rmdir(folder.c_str());
    becomeAccount(account);
    ::mkdir(folder.c_str(), 0700);
    return {.folder = folder, .ownsFolder = hasFolder(settings, account), .programs = std::move(programs)};
}

}  // namespace

Settings trustedSettings(const path& file, const std::string& backend) {
    Settings settings = parseSettings(openRootsFile(file, Secrecy::Public).readToEnd(file.native()), file);
    if (!settings.isSite()) fail(ErrorKind::Invalid, "{} has no service_user", file.native());
    settings.backend = backend;
    return settings;
}

void MappedAccounts::update(const Settings& settings) {
    struct stat status {};
    if (::stat(settings.auth.gridmap.c_str(), &status) != 0) return;
    const Stamp changed = {status.st_ctim.tv_sec, status.st_ctim.tv_nsec, status.st_size};
    if (changed == changed_) return;
    try {
        const std::string text = openSiteFile(settings, settings.auth.gridmap).readToEnd("the gridmap");
        for (const MapLine& line : parseMapFile(text, MapKind::Accounts).lines) mapped_.insert(line.account);
        changed_ = changed;
    } catch (const Error&) {  // the service reports it when it asks for the file
    }
}

bool MappedAccounts::cover(const std::string& account) const {
    return std::ranges::any_of(mapped_, [&](const std::string& each) { return coversAccount(each, account); });
}

void serveAsRoot(const Settings& settings, const MappedAccounts& mapped, const Channel& service) {
    const Strings request = service.receive(kLongestFirstRequest).value().words;
    const std::optional<RunnerRequest> name = parseName<RunnerRequest>(request.at(0));
    std::optional<Rights> rights;
    answer(service, [&]() -> Message {
        const SchedulerPrograms programs = programsOf(settings.backend);
        if (name == RunnerRequest::OpenSiteFile) return {.file = openSiteFile(settings, request.at(1))};
        if (name == RunnerRequest::BecomeUser) {
            rights = become(settings, permittedUser(settings, mapped, request.at(1)), programs.forUsers);
            rights->startsScripts = settings.backend == "local";
            rights->startsTransfers = true;
        } else if (name == RunnerRequest::BecomeOperator) {
            rights = become(settings, findAccount(settings.operatorUser), programs.forOperator);
        } else {
            fail(ErrorKind::Forbidden, "{} is not done as root", excerpt(request[0]));
        }
        Account account = ownAccount();
        account.groups.insert(account.groups.begin(), account.home);
        return {account.groups};
    });
    if (rights) work(settings, *rights, service);
}

}  // namespace gridgate::runner
