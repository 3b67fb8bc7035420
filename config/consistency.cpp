#include "config/consistency.h"

#include "config/map_file.h"
#include "config/schedulers.h"
#include "model/error.h"
#include "model/job_request.h"

namespace gridgate {
namespace {

// Whether a scheduler's command that had this variable would list, make or cancel other jobs than gridgate means, or
// print them in another way.
bool wouldMislead(const std::string& variable) {
    const Strings patterns = words(
        "LC_ALL TZ SQUEUE_* SINFO_* SACCT_* SCANCEL_* SCONTROL_* SLURM_CLUSTERS SLURM_TIME_FORMAT SBATCH_ARRAY_INX "
        "SBATCH_CLUSTERS SBATCH_WAIT");
    return std::ranges::any_of(patterns, [&](std::string_view each) { return matchesPattern(variable, each); });
}

void checkSiteSettings(const Settings& settings, const auto& require) {
    const auto& [tls, auth] = std::tie(settings.tls, settings.auth);
    require(tls.certificate.empty() == tls.key.empty(), "tls.certificate and tls.key go together");
    require(settings.isSite() || (auth == AuthSettings{} && tls.caDir.empty() && settings.operatorUser.empty()),
            "[auth], tls.ca_dir and operator_user are for site mode, which service_user turns on");
    require(!settings.isSite() || !(settings.jobsDir.empty() || auth.gridmap.empty()),
            "site mode needs jobs_dir and auth.gridmap");
    require(
        !settings.isSite() || (tls.isOn() && !tls.caDir.empty()) || !auth.issuers.empty() || !auth.passwords.empty(),
        "nobody could be admitted: give TLS with tls.ca_dir, or auth.issuers, or auth.passwords");
    require(auth.issuers.empty() == auth.audiences.empty(), "auth.issuers and auth.audiences go together");
    require(auth.vomsDir.empty() || !tls.caDir.empty(), "auth.voms_dir needs tls.ca_dir");
    for (const std::string& issuer : auth.issuers) {
        require(issuer.starts_with("https://") && !contains(issuer, ","),
                "auth.issuers must start with https://, and have no comma");
    }
    for (const std::string& issuer : auth.groupIssuers)
        require(isAmong(issuer, auth.issuers), "each of auth.group_issuers must be among auth.issuers");
    require(!tls.requireSigningPolicies || !tls.caDir.empty(), "tls.require_signing_policies needs tls.ca_dir");
}

void checkRoles(const Settings& settings, const auto& require) {
    const AuthSettings& auth = settings.auth;
    for (const Reloadable<Strings>* role : {&auth.admins, &auth.monitors, &auth.reservers, &auth.suspenders}) {
        for (const std::string& name : role->get()) {
            const bool isEveryone = name == "*" && (role == &auth.reservers || role == &auth.suspenders);
            const bool isVo = name.starts_with(kVoPrefix) && settings.vo(name.substr(kVoPrefix.size()));
            const bool isGroup = isAttribute(name) && name != "/*" && name != "group:*";
            require(isEveryone || isVo || isGroup || isIdentity(name),
                    fmt::format("a role names \"{}\"; it must be an identity, such as /O=Grid/CN=Name, "
                                "token:ISSUER,SUBJECT or user:NAME; or a VOMS attribute, group:ISSUER,GROUP, or "
                                "vo:NAME for one of vos",
                                excerpt(name)));
        }
    }
}

void checkVos(const Settings& settings, const auto& require) {
    for (const auto& [name, vo] : settings.vos.get()) {
        require(settings.isSite(), "vos are for site mode, which service_user turns on");
        require(madeOf(name, "._-"),
                fmt::format("the VO \"{}\" may have only letters, digits and ._- in its name", excerpt(name)));
        for (const std::string& member : vo.members) {
            require(isMapName(member),
                    fmt::format("vos.{}.members has \"{}\"; it must start with /, token:, group: or user:", name,
                                excerpt(member)));
        }
    }
    require(settings.siteName.empty() || madeOf(settings.siteName, "._-"),
            "site_name may have only letters, digits and ._-");
    require(settings.apel.outgoing.empty() || !settings.siteName.empty(), "apel.outgoing needs site_name");
}

}  // namespace

void checkConsistent(const Settings& settings, const std::filesystem::path& file) {
    const auto require = [&](bool holds, std::string_view rule) {
        if (!holds) fail(ErrorKind::Invalid, "{}: {}", file.string(), rule);
    };
    for (const std::string& queue : queuesIn(settings.defaultQueue))
        require(settings.queues.empty() || isAmong(queue, settings.queues), "default_queue must be one of queues");
    for (const std::string& name : commandVariableNames(settings)) {
        require(madeOf(name, "_") && std::isdigit(name.front()) == 0,
                fmt::format("command_variables has \"{}\"; write each as NAME or NAME=VALUE", excerpt(name)));
        require(!wouldMislead(name),
                fmt::format("command_variables may not have {}, since it changes what the commands do or print", name));
    }
    require(settings.publicUrl.empty() || settings.publicUrl.starts_with("http://") ||
                settings.publicUrl.starts_with("https://"),
            "public_url must start with http:// or https://");
    require(settings.hasDatabase() || settings.databasePasswordFile.empty(), "database_password_file needs database");
    require(!settings.log.syslog || settings.log.file.empty(), "log.file and log.syslog exclude each other");
    require(settings.limits.nesting <= 1000, "limits.nesting must be at most 1000");
    require(settings.limits.arraySize <= kLargestArray, "limits.array_size must be at most 1000");
    for (const std::string& model : settings.local.gpus)
        require(madeOf(model, " ._-+"), "local.gpus must name each GPU's model, in letters, digits, spaces and ._-+");
    checkSiteSettings(settings, require);
    checkRoles(settings, require);
    checkVos(settings, require);
    for (const auto& [name, mountPoint] : settings.fileSystems)
        require(mountPoint.starts_with('/'), fmt::format("file_systems.{} must be an absolute path", name));
}

}  // namespace gridgate
