#include "system/accounts.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "model/error.h"
#include "system/descriptor.h"
#include "system/mutex.h"

namespace gridgate {
namespace {

constexpr uid_t kNobody = 65534;

// The C library gives each answer in one buffer.
Mutex accountsMutex;

std::optional<UnixAccount> accountIfAny(const std::string& name) {
    const Lock lock(accountsMutex);
    const passwd* entry = ::getpwnam(name.c_str());
    if (entry == nullptr || entry->pw_name != name) return std::nullopt;
    return UnixAccount{name, entry->pw_uid, entry->pw_gid, entry->pw_dir};
}

}  // namespace

UnixAccount findAccount(const std::string& name) {
    const std::optional<UnixAccount> account = accountIfAny(name);
    if (!account)
        fail(ErrorKind::Forbidden, "there is no account {}, or the user directory is not answering", excerpt(name));
    return *account;
}

UnixAccount findAccountForJobs(const std::string& name, const Settings& settings) {
    UnixAccount account = findAccount(name);
    if (account.uid < settings.auth.minUid || account.uid == kNobody || account.gid == 0) {
        fail(ErrorKind::Forbidden, "{} is root or a system account (auth.min_uid), and may not run jobs", name);
    }
    for (const std::string& privileged : {settings.serviceUser, settings.operatorUser}) {
        if (const auto other = accountIfAny(privileged); other && other->uid == account.uid)
            fail(ErrorKind::Forbidden, "{} is the service's or the operator's account, and may not run jobs", name);
    }
    return account;
}

Strings allAccountNames() {
    const Lock lock(accountsMutex);
    Strings names;
    ::setpwent();
    while (const passwd* entry = ::getpwent()) names.emplace_back(entry->pw_name);
    ::endpwent();
    return names;
}

// Containers often run under ids that have no names.
Account ownAccount() {
    const Lock lock(accountsMutex);
    const passwd* user = ::getpwuid(::geteuid());
    Account account =
        user != nullptr ? Account{user->pw_name, user->pw_dir} : Account{std::to_string(::geteuid()), "/"};
    const int others = std::max(0, ::getgroups(0, nullptr));
    std::vector<gid_t> ids(1 + others, ::getegid());
    ids.resize(1 + std::max(0, ::getgroups(others, ids.data() + 1)));
    for (const gid_t id : ids) {
        const group* entry = ::getgrgid(id);
        account.groups.push_back(entry != nullptr ? entry->gr_name : std::to_string(id));
    }
    return account;
}

void becomeAccount(const UnixAccount& account) {
    const auto& [name, uid, gid, home] = account;
    if (uid == 0) fail(ErrorKind::Forbidden, "{} is root; name an account without privilege", name);
    if (::initgroups(name.c_str(), gid) != 0 || ::setresgid(gid, gid, gid) != 0 || ::setresuid(uid, uid, uid) != 0) {
        failWithErrno("become", name);
    }
}

}  // namespace gridgate
