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
#include "system/confined.h"
#include "system/roots_files.h"
#include "system/runner_protocol.h"
#include "system/system.h"

namespace gridgate::runner {
namespace {

using std::filesystem::path;

constexpr size_t kLongestFirstRequest = 8 * kKiB;

enum class Secrecy { Public, Secret };

Descriptor openRootsFile(const path& name, Secrecy secrecy) {
    Descriptor file(::open(name.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!file) failWithErrno("read", name.native());
    checkOnlyRootCanChange(file, name);
    if (secrecy == Secrecy::Secret && (file.status().st_mode & S_IROTH) != 0) {
        fail(ErrorKind::Invalid, "every user can read {}; give it mode 0600", name.native());
    }
    return file;
}

Descriptor openSiteFile(const Settings& settings, const path& name) {
    if (name == settings.tls.key || name == settings.auth.passwords || name == settings.notify.secretFile ||
        name == settings.notify.smtpPasswordFile || name == settings.credentialKeyFile ||
        name == settings.databasePasswordFile) {
        return openRootsFile(name, Secrecy::Secret);
    }
    if (name == settings.tls.certificate || name == settings.auth.gridmap || name == settings.auth.bans ||
        name == settings.file) {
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
UnixAccount permittedUser(const Settings& settings, const KnownAccounts& known, const std::string& name) {
    UnixAccount account = findAccountForJobs(name, settings);
    if (!known.cover(name) && !hasFolder(settings, account))
        fail(ErrorKind::Forbidden, "{} is not in the gridmap", name);
    return account;
}

// Where root is squashed this makes nothing, and the account makes the folder itself if it may.
void makeAccountFolder(const Settings& settings, const UnixAccount& account) {
    const path folder = settings.jobsDir / account.name;
    makeOpenFolder(settings.jobsDir);
    if (::mkdir(folder.c_str(), 0700) == 0) {
        if (::lchown(folder.c_str(), account.uid, account.gid) != 0) ::rmdir(folder.c_str());
    } else if (errno != EEXIST && errno != EACCES && errno != EPERM) {  // the last two mean that root is squashed
        failWithErrno("make", folder.native());
    }
}

void markShare(const Settings& settings) {
    const path marker = settings.jobsDir / kShareMarker;
    makeOpenFolder(settings.jobsDir);
    ::umask(022);
    if (!Descriptor(::open(marker.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644)) && errno != EEXIST)
        failOnFile("make", marker);
}

}  // namespace

Settings trustedSettings(const path& file, const std::string& backend) {
    Settings settings = parseSettings(openRootsFile(file, Secrecy::Public).readToEnd(file.native()), file);
    if (!settings.isSite()) fail(ErrorKind::Invalid, "{} has no service_user", file.native());
    settings.backend = backend;
    return settings;
}

void KnownAccounts::update(const Settings& settings) {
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

bool KnownAccounts::cover(const std::string& account) const {
    return std::ranges::any_of(mapped_, [&](const std::string& each) { return coversAccount(each, account); });
}

const UnixAccount& KnownAccounts::theOperator() const {
    if (!operator_) fail(ErrorKind::Forbidden, "there is no account named as operator_user");
    return *operator_;
}

void KnownAccounts::findOperator(const Settings& settings) {
    if (!settings.operatorUser.empty()) operator_ = findAccount(settings.operatorUser);
}

void serveAsRoot(const Settings& settings, const KnownAccounts& known, const Channel& service) {
    using enum RunnerRequest;
    const Strings request = service.receive(kLongestFirstRequest).value().words;
    const std::optional<RunnerRequest> name = parseName<RunnerRequest>(request.at(0));
    std::optional<Rights> rights;
    answer(service, [&]() -> Message {
        if (!name || name > BecomeOperator) fail(ErrorKind::Forbidden, "{} is not done as root", excerpt(request[0]));
        if (name == OpenSiteFile) return {.file = openSiteFile(settings, request.at(1))};
        if (name == MakeJobsDir) {
            makeOpenFolder(settings.jobsDir);
            return {};
        }
        if (name == MarkShare) {
            markShare(settings);
            return {};
        }
        const bool isOperator = name == BecomeOperator || request.at(1) == settings.operatorUser;
        const UnixAccount account =
            isOperator && name != BecomeUser ? known.theOperator() : permittedUser(settings, known, request.at(1));
        if (name == MakeAccountFolder) {
            makeAccountFolder(settings, account);
            return {};
        }
        becomeAccount(account);
        const SchedulerPrograms programs = programsOf(settings.backend);
        const bool isUser = name == BecomeUser;
        rights = {.folder = (settings.jobsDir / account.name).lexically_normal(),
                  .programs = isUser ? programs.forUsers : programs.forOperator,
                  .startsScripts = isUser && settings.backend == "local",
                  .startsTransfers = isUser};
        Strings facts = ownAccount().groups;
        facts.insert(facts.begin(), account.home);
        return {facts};
    });
    if (rights) work(settings, *rights, service);
}

}  // namespace gridgate::runner
