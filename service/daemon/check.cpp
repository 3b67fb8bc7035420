#include "service/daemon/check.h"

#include <unistd.h>

#include "backends/catalogue.h"
#include "backends/share_faults.h"
#include "model/error.h"
#include "model/url.h"
#include "model/zone.h"
#include "service/auth/site_authenticator.h"
#include "service/daemon/privileges.h"
#include "service/daemon/scheduler_checks.h"
#include "service/daemon/shared_state.h"
#include "service/folders/job_folders.h"
#include "service/http/listener.h"
#include "service/http/tls.h"
#include "service/notify/sender.h"
#include "service/store/location.h"
#include "service/store/postgres_database.h"
#include "service/store/schema.h"
#include "service/store/store.h"
#include "system/checklist.h"
#include "system/random.h"
#include "system/worker_systems.h"
#include "transfer/allow_list.h"

namespace gridgate {
namespace {

std::string checkWritable(const Path& folder) {
    Path existing = folder;
    while (!std::filesystem::exists(existing)) existing = existing.parent_path();
    if (!is_directory(existing)) fail(ErrorKind::Invalid, "{} is not a folder", existing.native());
    if (::access(existing.c_str(), W_OK | X_OK) != 0) failWithErrno("write in", existing.native());
    return folder;
}

Path nearestExisting(UserAccess& observer, const Path& folder) {
    try {
        observer.spaceIn(folder);
        return folder;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound || !folder.has_relative_path()) throw;
        return nearestExisting(observer, folder.parent_path());
    }
}

// Gives whether it exists. A site's may be a share where root is squashed, and is written by its users.
bool checkJobsDir(const Settings& settings) {
    PersonalSystem system(settings.jobsDir);
    const Path existing = nearestExisting(system.asObserver(), settings.jobsDir);
    if (!settings.isSite() || existing != settings.jobsDir) system.asObserver().tryWriting(existing);
    return existing == settings.jobsDir;
}

std::string checkAccountFolders(const Strings& accounts, const Settings& settings, System& system) {
    Strings faults;
    for (const std::string& account : accounts) {
        try {
            tryAccountFolder(system, settings.jobsDir, account);
        } catch (const Error& error) {
            faults.push_back(fmt::format("{} cannot use jobs_dir: {}", account, error.what()));
        }
    }
    if (!faults.empty()) {
        fail(ErrorKind::Invalid,
             "{}. Where root is squashed, make each account's folder on the file server, or give jobs_dir mode 1777",
             excerpt(join(faults, "; "), 1000));
    }
    return fmt::format("{} can use jobs_dir", accounts.size());
}

// Null if there is none yet.
std::unique_ptr<Database> checkedStore(const Settings& settings, System& system) {
    std::unique_ptr<Database> database;
    if (const Path file = settings.stateDir / kStoreFile; settings.hasDatabase()) {
        checkNoOwnStore(settings);
        database = std::make_unique<PostgresDatabase>(databaseOf(settings, system), PostgresDatabase::Watch{});
    } else if (const std::optional<std::string> fault = whyUnfitForStore(settings.stateDir)) {
        fail(ErrorKind::Invalid, "{}", *fault);
    } else if (existsWhole(file)) {
        auto opened = std::make_unique<SqliteDatabase>(file);
        checkFormat(*opened);
        checkPages(*opened);
        database = std::move(opened);
    }
    if (database) Store::check(*database, settings.backend);
    return database;
}

std::string checkKey(const Settings& settings, System& system, Database* store) {
    const bool isOwn = settings.credentialKeyFile.empty();
    const Path file = isOwn ? settings.stateDir / kCredentialKeyFile : settings.credentialKeyFile;
    std::optional<std::string> secret = isOwn ? readFileIfAny(file) : system.readSiteFile(file);
    if (isOwn && settings.hasDatabase()) {
        if (const std::optional<std::string> shared = sharedSecret(*store, kCredentialKeyFile)) secret = shared;
    }
    // In place of a missing key the service makes a new one, which opens nothing.
    const Sealer sealer(secret.value_or(randomHex(32)), file);
    if (store != nullptr) Store::checkKey(*store, sealer);
    return secret ? file.native() : "none yet";
}

std::string checkTls(const Settings& settings, System& system) {
    const Time expiry = http::expiryOf(http::loadTls(settings.tls, system)).value();
    const Seconds left = expiry - system.time();
    const std::string warning = fmt::format("{} expires in {}, at {}; renew it", settings.tls.certificate.native(),
                                            readable(left), formatTime(expiry));
    if (left < std::chrono::hours(12)) fail(ErrorKind::Invalid, "{}", warning);
    if (left < std::chrono::days(14)) throw Checklist::Warning{warning};
    return settings.tls.certificate.native();
}

// The nodes' bash may be another version, but a slip shows in any.
std::string checkPrologue(const Settings& settings) {
    const Environment environment = {{"PATH", "/usr/bin:/bin"}};
    const std::string shell = findProgram("bash", environment.at("PATH")) ? "bash" : "sh";
    const Strings command = shell == "bash" ? Strings{shell, "-O", "extglob", "-n"} : Strings{shell, "-n"};
    const CommandOutput output =
        runCommand({command, environment, settings.jobPrologue, settings.commandTimeout}, Descriptor());
    if (output.exitCode != 0) fail(ErrorKind::Invalid, "{}", excerpt(output.err, 400));
    return shell + " can read it";
}

std::string checkSiteFiles(const Settings& settings, System& system) {
    const SiteFiles files(settings, system);
    const Strings faults = files.accounts.unusableAccounts();
    if (!faults.empty())
        fail(ErrorKind::Invalid, "in {}: {}", settings.auth.gridmap.native(), excerpt(join(faults, "; "), 1000));
    return "the maps and credentials load";
}

// A CRL that has expired shuts out all of its CA's users.
std::string checkAuthorities(const Settings& settings, Time now) {
    const CertificateVerifier verifier(settings);
    Strings failures;
    Strings warnings;
    const std::vector<AuthorityExpiry> all = verifier.expiries();
    for (const auto& [name, certificate, crl] : all) {
        if (certificate < now + std::chrono::days(14))
            warnings.push_back(fmt::format("the CA {} {} at {}", name, certificate < now ? "expired" : "expires",
                                           formatTime(certificate)));
        if (certificate < now) continue;
        if (crl && *crl < now + std::chrono::days(1)) {
            (*crl < now ? failures : warnings)
                .push_back(fmt::format("the CRL of {} {} at {}; run fetch-crl", name,
                                       *crl < now ? "expired" : "expires", formatTime(*crl)));
        }
        if (!crl && settings.tls.requireCrls)
            warnings.push_back(fmt::format("{} has no CRL, so its users are refused", name));
    }
    const Strings unbound = verifier.authoritiesWithoutPolicy();
    if (!unbound.empty() && settings.tls.requireSigningPolicies)
        warnings.push_back(
            fmt::format("the users of these are refused for lack of a signing policy: {}", join(unbound, ", ")));
    if (!failures.empty()) fail(ErrorKind::Invalid, "{}", excerpt(join(failures, "; "), 1000));
    if (!warnings.empty()) throw Checklist::Warning{excerpt(join(warnings, "; "), 1000)};
    return fmt::format("{}, {} with a CRL and {} with a signing policy", counted(std::ssize(all), "CA"),
                       std::ranges::count_if(all, [](const auto& each) { return each.crl.has_value(); }),
                       all.size() - unbound.size());
}

std::string checkStaging(const Settings& settings) {
    const transfer::Policy policy = transfer::policyOf(settings);
    const std::string program = programBeside("gridgate-transfer");
    if (::access(program.c_str(), X_OK) != 0) failWithErrno("run", program);
    return policy.allowsAll ? "any URL is allowed" : fmt::format("staging.allow has {} entries", policy.allow.size());
}

}  // namespace

bool runChecks(const Settings& settings) {
    Checklist checks;
    checks.run("listen", [&] {
        http::checkListenAddress(settings.listen, settings.tls.isOn());
        return settings.listen;
    });
    if (!settings.timezone.empty() || std::getenv("TZ") != nullptr) {
        checks.run("timezone", [&] {
            const std::optional<std::string> unused = Zone::whyVariableIsUnused();
            if (settings.timezone.empty() && unused) throw Checklist::Warning{*unused};
            return Zone(settings.timezone).name();
        });
    }
    checks.run("state_dir", [&] { return checkWritable(settings.stateDir); });
    bool hasJobsDir = false;
    checks.run("jobs_dir", [&] {
        hasJobsDir = checkJobsDir(settings);
        return settings.jobsDir.native();
    });
    if (!settings.log.file.empty())
        checks.run("log.file", [&] { return checkWritable(settings.log.file.parent_path()); });

    std::unique_ptr<PosixSystem> owned = std::make_unique<PersonalSystem>(settings.jobsDir);
    Strings accounts = {owned->account().name};
    bool hasMaps = false;
    if (settings.isSite()) {
        const bool dropped = checks.run("service_user", [&] {
            checkSiteMode(settings);
            owned = dropPrivileges(settings);
            return settings.serviceUser;
        });
        if (!dropped) return false;
        if (!settings.tls.caDir.empty())
            checks.run("tls.ca_dir", [&] { return checkAuthorities(settings, owned->time()); });
        hasMaps = checks.run("auth", [&] { return checkSiteFiles(settings, *owned); });
        accounts = hasMaps ? SiteFiles(settings, *owned).accounts.everyAccount() : Strings{};
    }
    PosixSystem& system = *owned;
    if (settings.hasDatabase()) {
        checks.run("database", [&]() -> std::string {
            if (const Strings warnings = checkSharing(settings); !warnings.empty())
                throw Checklist::Warning{join(warnings, ". Also, ")};
            return "may be shared with standbys";
        });
    }
    std::unique_ptr<Database> store;
    const bool hasStore = checks.run("store", [&] {
        store = checkedStore(settings, system);
        return store ? store->name() : "none yet";
    });
    // This comes first, so that no account's folder is made in a bare mount point.
    const bool hasShare = !store || checks.run("share", [&] {
        checkShareIsMounted(settings, system, *store);
        return "jobs_dir is where the service left it";
    });
    if (settings.isSite()) {
        const bool haveFolders = hasMaps && hasJobsDir && hasShare && checks.run("accounts", [&] {
            return checkAccountFolders(accounts, settings, system);
        });
        if (settings.scriptAsFile && !haveFolders) accounts.clear();
    }
    if (settings.tls.isOn()) checks.run("tls", [&] { return checkTls(settings, system); });
    if (!settings.jobPrologue.empty()) checks.run("job_prologue", [&] { return checkPrologue(settings); });

    if (hasStore || !settings.credentialKeyFile.empty())
        checks.run("credential_key_file", [&] { return checkKey(settings, system, store.get()); });
    if (const Path& folder = settings.apel.outgoing; !folder.empty()) {
        checks.run("apel.outgoing", [&] {
            if (::access(folder.c_str(), W_OK | X_OK) != 0) failWithErrno("write in", folder.native());
            return folder.native();
        });
    }
    checks.run("staging", [&] { return checkStaging(settings); });

    // With the real state, the local backend would start the jobs that wait there.
    Settings trial = settings;
    trial.stateDir = std::filesystem::temp_directory_path() / ("gridgate-check-" + randomHex(8));
    checks.run("notify", [&] {
        system.makeFolder(trial.stateDir);
        const notify::Sender sender(trial, system);
        return fmt::format(
            "{}; notify.allow has {} entries",
            settings.notify.smtp.empty() ? "no e-mail" : "e-mail goes to " + showable(settings.notify.smtp),
            settings.notify.allow->size());
    });
    std::unique_ptr<Backend> backend;
    checks.run("backend", [&] {
        backend = makeBackend(trial, system);
        if (const Status setup = backend->checkSetup(); !setup.done()) fail(ErrorKind::Invalid, "{}", setup.reason);
        return settings.backend;
    });
    if (backend) checkScheduler(checks, *backend, settings, system, accounts);
    backend.reset();
    system.remove(trial.stateDir);
    return checks.passed();
}

}  // namespace gridgate
