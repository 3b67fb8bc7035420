#include "config/settings_file.h"

#include <toml++/toml.h>

#include "config/map_file.h"

namespace gridgate {
namespace {

namespace fs = std::filesystem;

void forEachSetting(Settings& s, auto&& visit) {
    visit("backend", s.backend);
    visit("listen", s.listen);
    visit("public_url", s.publicUrl);
    visit("state_dir", s.stateDir);
    visit("jobs_dir", s.jobsDir);
    visit("bin_dir", s.binDir);
    visit("timezone", s.timezone);
    visit("command_timeout", s.commandTimeout);
    visit("poll_interval", s.pollInterval);
    visit("record_grace", s.recordGrace);
    visit("retention", s.retention);
    visit("queues", s.queues);
    visit("default_queue", s.defaultQueue);
    visit("default_wall_time", s.defaultWallTime);
    visit("job_prologue", s.jobPrologue);
    visit("job_path", s.jobPath);
    visit("allow_native_specification", s.allowNativeSpecification);
    visit("ignored_namespaces", s.ignoredNamespaces);
    visit("file_systems", s.fileSystems);
    visit("job_categories", s.jobCategories);
    visit("service_user", s.serviceUser);
    visit("operator_user", s.operatorUser);
    visit("tls.certificate", s.tls.certificate);
    visit("tls.key", s.tls.key);
    visit("tls.ca_dir", s.tls.caDir);
    visit("tls.require_crls", s.tls.requireCrls);
    visit("auth.gridmap", s.auth.gridmap);
    visit("auth.bans", s.auth.bans);
    visit("auth.passwords", s.auth.passwords);
    visit("auth.voms_dir", s.auth.vomsDir);
    visit("auth.issuers", s.auth.issuers);
    visit("auth.audiences", s.auth.audiences);
    visit("auth.min_uid", s.auth.minUid);
    visit("auth.admins", s.auth.admins);
    visit("auth.monitors", s.auth.monitors);
    visit("auth.reservers", s.auth.reservers);
    visit("auth.suspenders", s.auth.suspenders);
    visit("limits.request_size", s.limits.requestSize);
    visit("limits.nesting", s.limits.nesting);
    visit("limits.request_time", s.limits.requestTime);
    visit("limits.connections", s.limits.connections);
    visit("limits.sweep_size", s.limits.sweepSize);
    visit("limits.max_unfinished", s.limits.maxUnfinished);
    visit("limits.max_unfinished_per_user", s.limits.maxUnfinishedPerUser);
    visit("limits.max_submitted", s.limits.maxSubmitted);
    visit("limits.max_submitted_per_user", s.limits.maxSubmittedPerUser);
    visit("limits.parallel_submissions", s.limits.parallelSubmissions);
    visit("limits.reservation_slots", s.limits.reservationSlots);
    visit("limits.reservation_length", s.limits.reservationLength);
    visit("limits.reservations_per_user", s.limits.reservationsPerUser);
    visit("log.audit", s.log.audit);
    visit("log.level", s.log.level);
    visit("log.file", s.log.file);
    visit("log.syslog", s.log.syslog);
    visit("local.cpus", s.local.cpus);
    visit("local.memory", s.local.memory);
    visit("local.kill_grace", s.local.killGrace);
    visit("loadleveler.cpus_per_node", s.loadLeveler.cpusPerNode);
    visit("loadleveler.default_class", s.loadLeveler.defaultClass);
    visit("loadleveler.reservation_lead", s.loadLeveler.reservationLead);
    visit("loadleveler.architectures", s.loadLeveler.architectures);
    visit("loadleveler.operating_systems", s.loadLeveler.operatingSystems);
    visit("gridengine.parallel_environment", s.gridEngine.parallelEnvironment);
    visit("gridengine.single_host_environment", s.gridEngine.singleHostEnvironment);
    visit("gridengine.fixed_environments", s.gridEngine.fixedEnvironments);
    visit("gridengine.memory_resource", s.gridEngine.memoryResource);
    visit("gridengine.exclusive_resource", s.gridEngine.exclusiveResource);
    visit("gridengine.per_job_resources", s.gridEngine.perJobResources);
}

// One key's value, which can be read as any type that a setting has.
struct Value {
    const toml::node& node;
    std::string key;
    const fs::path& file;

    [[noreturn]] void reject(std::string_view complaint) const {
        throw Error(ErrorKind::Invalid,
                    Problem{fmt::format("{} {}", key, complaint), "", static_cast<int>(node.source().begin.line)});
    }

    template <class T>
    T require(const std::optional<T>& value, std::string_view expected) const {
        if (!value) reject(fmt::format("must be {}", expected));
        return *value;
    }

    std::string text() const { return node.value_or(std::string()); }

    void read(std::string& target) const { target = require(node.value_exact<std::string>(), "text in quotes"); }
    void read(bool& target) const { target = require(node.value_exact<bool>(), "true or false"); }
    void read(LogLevel& target) const {
        target = require(parseName<LogLevel>(text()), "debug, info, warning or error");
    }

    void read(fs::path& target) const {
        if (text().empty() || text().starts_with('~')) reject("must be a path in quotes, without ~");
        target = fs::absolute(file.parent_path() / text()).lexically_normal();
    }

    void read(int64_t& target) const {
        target = node.value_exact<int64_t>().value_or(0);
        if (target < 1) reject("must be a whole number, 1 or more");
    }

    void read(Bytes& target) const {
        target = node.is_integer() ? Bytes{node.value_or<int64_t>(0)} : parseSize(text()).value_or(Bytes{});
        if (target.count < 1) reject("must be a size above zero, such as \"8GiB\"");
    }

    template <class Period>
    void read(std::chrono::duration<int64_t, Period>& target) const {
        const Milliseconds duration = parseDuration(text()).value_or(Milliseconds(0));
        if (duration.count() == 0) reject("must be a duration above zero, such as \"10s\", \"1h30m\" or \"7d\"");
        target = std::chrono::ceil<std::chrono::duration<int64_t, Period>>(duration);
    }

    template <class T>
    void read(std::optional<T>& target) const {
        read(target.emplace());
    }

    void read(Strings& target) const {
        if (!node.is_array()) return read(target.emplace_back());
        for (const toml::node& item : *node.as_array()) Value{item, key, file}.read(target.emplace_back());
    }

    template <class T>
    void read(std::map<std::string, T>& target) const {
        if (!node.is_table()) reject("must be a table");
        for (const auto& [name, item] : *node.as_table()) {
            Value{item, fmt::format("{}.{}", key, name.str()), file}.read(target[std::string(name.str())]);
        }
    }
};

void readTable(const toml::table& table, const std::string& prefix, const fs::path& file, Settings& settings,
               std::vector<Problem>& problems) {
    for (const auto& [name, node] : table) {
        const Value value{node, prefix + std::string(name.str()), file};
        try {
            bool known = false;
            bool section = false;
            forEachSetting(settings, [&](std::string_view key, auto& target) {
                section = section || key.starts_with(value.key + ".");
                known = known || key == value.key;
                if (key == value.key) value.read(target);
            });
            if (section && !node.is_table()) value.reject("must be a section");
            if (section) readTable(*node.as_table(), value.key + ".", file, settings, problems);
            if (!known && !section) value.reject("is an unknown key; docs/configuration.md lists the settings");
        } catch (const Error& error) {
            problems.push_back(error.problems().front());
        }
    }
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
    for (const Strings* role : {&auth.admins, &auth.monitors, &auth.reservers, &auth.suspenders}) {
        for (const std::string& name : *role) {
            const bool everyone = name == "*" && (role == &auth.reservers || role == &auth.suspenders);
            require(everyone || isIdentity(name),
                    fmt::format("a role names \"{}\"; it must be an identity, such as /O=Grid/CN=Name, "
                                "token:ISSUER,SUBJECT or user:NAME",
                                excerpt(name)));
        }
    }
}

void checkConsistent(const Settings& settings, const fs::path& file) {
    const auto require = [&](bool holds, std::string_view rule) {
        if (!holds) fail(ErrorKind::Invalid, "{}: {}", file.string(), rule);
    };
    require(settings.defaultQueue.empty() || settings.queues.empty() || isAmong(settings.defaultQueue, settings.queues),
            "default_queue must be one of queues");
    require(settings.publicUrl.empty() || settings.publicUrl.starts_with("http://") ||
                settings.publicUrl.starts_with("https://"),
            "public_url must start with http:// or https://");
    require(!settings.log.syslog || settings.log.file.empty(), "log.file and log.syslog exclude each other");
    require(settings.limits.nesting <= 1000, "limits.nesting must be at most 1000");
    checkSiteSettings(settings, require);
    for (const auto& [name, mountPoint] : settings.fileSystems) {
        require(mountPoint.starts_with('/'), fmt::format("file_systems.{} must be an absolute path", name));
    }
}

}  // namespace

Settings parseSettings(std::string_view toml, const fs::path& file) {
    Settings settings;
    settings.file = fs::absolute(file);
    std::vector<Problem> problems;
    try {
        readTable(toml::parse(toml), "", file, settings, problems);
    } catch (const toml::parse_error& error) {
        fail(ErrorKind::Invalid, "{}:{}: {}", file.string(), error.source().begin.line, error.description());
    }
    std::ranges::stable_sort(problems, {}, &Problem::line);
    for (Problem& problem : problems) problem = {describe(problem, file.string())};
    if (!problems.empty()) throw Error(ErrorKind::Invalid, problems);
    checkConsistent(settings, file);
    return settings;
}

fs::path defaultStateDir() {
    const char* state = std::getenv("XDG_STATE_HOME");
    if (state != nullptr && *state == '/') return fs::path(state) / "gridgate";
    const char* home = std::getenv("HOME");
    if (home == nullptr || *home == '\0') fail(ErrorKind::Invalid, "neither XDG_STATE_HOME nor HOME is set");
    return fs::path(home) / ".local/state/gridgate";
}

}  // namespace gridgate
