#include "service/daemon/shared_state.h"

#include "service/auth/token_authenticator.h"
#include "service/daemon/gateway.h"
#include "service/notify/sender.h"
#include "service/store/copying.h"
#include "service/store/lead.h"
#include "service/store/schema.h"
#include "system/random.h"

namespace gridgate {
namespace {

struct SecretFile {
    const char* file;
    std::string (*make)();
};

std::vector<SecretFile> secretsOf(const Settings& settings) {
    const auto random = [] { return randomHex(32) + "\n"; };
    std::vector<SecretFile> secrets;
    if (!settings.isSite()) secrets.push_back({kTokenFile, random});
    if (settings.credentialKeyFile.empty()) secrets.push_back({kCredentialKeyFile, random});
    if (settings.notify.secretFile.empty()) secrets.push_back({notify::kSecretFile, notify::newSecret});
    return secrets;
}

void keepCopy(const Path& file, const std::string& secret, System& system) {
    if (system.asService().read(file) != secret) system.asService().write(file, secret);
}

std::string copyToDatabase(const Lead& lead, const Settings& settings, System& system) {
    const Path file = settings.stateDir / kStoreFile;
    const Path kept = file.native() + ".copied";
    if (!existsWhole(file)) fail(ErrorKind::Invalid, "there is no {} to copy", file.native());
    const std::optional<Sealer> sealer = sealerOf(settings, system);
    if (sealer) {
        SqliteDatabase source(file);
        Store::checkKey(source, *sealer);
    }
    const int64_t jobs = Store(file, settings.backend, sealer).jobCount();  // which upgrades it
    copyToPostgres(file, *lead.writer(), [&] { settleSecrets(*lead.writer(), settings, system); });
    std::filesystem::rename(file, kept);
    return fmt::format("copied {} jobs to {}; the file is kept as {}", jobs, lead.address().name(), kept.native());
}

std::string copyToStateDir(const Lead& lead, const Settings& settings, System& system) {
    const Path file = settings.stateDir / kStoreFile;
    Database& database = *lead.writer();
    if (exists(file)) fail(ErrorKind::Invalid, "{} is there already; move it away first", file.native());
    if (checkFormat(database) == 0) fail(ErrorKind::Invalid, "the database {} has no state to copy", database.name());
    migratePostgres(database);
    fetchSecrets(database, settings, system);
    copyToFile(database, file);
    return fmt::format("copied {} jobs to {}; take database out of the configuration, and start no other gateway on it",
                       database.run("SELECT count(*) FROM jobs").at(0), file.native());
}

}  // namespace

PostgresAddress databaseOf(const Settings& settings, System& system) {
    const Path& file = settings.databasePasswordFile;
    if (file.empty()) return PostgresAddress(settings.database);
    const std::string text = system.readSiteFile(file);
    const std::string password(trim(withoutByteOrderMark(text)));
    if (password.empty()) fail(ErrorKind::Invalid, "{} is empty; it must have the database's password", file.native());
    return PostgresAddress(settings.database, password);
}

Strings checkSharing(const Settings& settings) {
    if (settings.backend == "local") {
        fail(ErrorKind::Invalid,
             "the local backend cannot use a database, since its jobs are processes of this one host, which a standby "
             "could not take over; leave database out, or choose a scheduler");
    }
    const PostgresAddress wellFormedAddress(settings.database);
    Strings warnings;
    if (settings.jobsDir.parent_path() == settings.stateDir)
        warnings.emplace_back(
            "jobs_dir lies in this gateway's own state_dir; give every gateway the same jobs_dir, on a share");
    if (settings.credentialKeyFile.empty()) {
        warnings.emplace_back(
            "the key for users' credentials is kept in the database beside them; to protect its dumps, give every "
            "gateway the same credential_key_file");
    }
    return warnings;
}

void checkNoOwnStore(const Settings& settings) {
    if (const Path file = settings.stateDir / kStoreFile; exists(file)) {
        fail(ErrorKind::Invalid,
             "database is set, so the jobs in {} would be forgotten; run gridgated --copy-state to-database, or move "
             "that file away",
             file.native());
    }
}

std::optional<std::string> sharedSecret(Database& database, std::string_view file) {
    if (checkFormat(database) == 0) return std::nullopt;
    const Strings found = database.run("SELECT value FROM secrets WHERE name = ?", {file});
    return found.empty() ? std::nullopt : std::optional(found.front());
}

void settleSecrets(Database& writer, const Settings& settings, System& system) {
    for (const auto& [name, make] : secretsOf(settings)) {
        const Path file = settings.stateDir / name;
        const std::string own = system.asService().read(file).value_or("");
        writer.execute("INSERT INTO secrets VALUES (?, ?) ON CONFLICT DO NOTHING",
                       {name, trim(own).empty() ? make() : own});
        keepCopy(file, sharedSecret(writer, name).value(), system);
    }
}

bool fetchSecrets(Database& database, const Settings& settings, System& system) {
    bool hasAll = true;
    for (const SecretFile& each : secretsOf(settings)) {
        const std::optional<std::string> secret = sharedSecret(database, each.file);
        if (secret) keepCopy(settings.stateDir / each.file, *secret, system);
        hasAll = hasAll && secret;
    }
    return hasAll;
}

std::string copyState(CopyTo target, const Settings& settings, System& system) {
    Lead lead(databaseOf(settings, system));
    // The server may not have noticed yet that the last gateway has stopped.
    for (const Moment end = system.steadyNow() + Seconds(3); !lead.tryToTake();
         std::this_thread::sleep_for(Milliseconds(100))) {
        if (system.steadyNow() > end)
            fail(ErrorKind::Invalid, "a gateway is using the database {}; stop them all first", lead.address().name());
    }
    return (target == CopyTo::Database ? copyToDatabase : copyToStateDir)(lead, settings, system);
}

}  // namespace gridgate
