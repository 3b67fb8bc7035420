#include "config/settings_file.h"

#include <toml++/toml.h>
#include <utf8.h>

#include "config/consistency.h"
#include "model/error.h"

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
    visit("applications", s.applications);
    visit("modules_init", s.modulesInit);
    visit("launchers", s.launchers);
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
    visit("limits.array_size", s.limits.arraySize);
    visit("limits.max_unfinished", s.limits.maxUnfinished);
    visit("limits.max_unfinished_per_user", s.limits.maxUnfinishedPerUser);
    visit("limits.max_submitted", s.limits.maxSubmitted);
    visit("limits.max_submitted_per_user", s.limits.maxSubmittedPerUser);
    visit("limits.parallel_submissions", s.limits.parallelSubmissions);
    visit("limits.reservation_slots", s.limits.reservationSlots);
    visit("limits.reservation_length", s.limits.reservationLength);
    visit("limits.reservations_per_user", s.limits.reservationsPerUser);
    visit("staging.allow", s.staging.allow);
    visit("staging.max_files", s.staging.maxFiles);
    visit("staging.max_size", s.staging.maxSize);
    visit("staging.parallel", s.staging.parallel);
    visit("staging.parallel_per_user", s.staging.parallelPerUser);
    visit("staging.attempts", s.staging.attempts);
    visit("staging.timeout", s.staging.timeout);
    visit("staging.upload_wait", s.staging.uploadWait);
    visit("staging.ca_dir", s.staging.caDir);
    visit("staging.known_hosts", s.staging.knownHosts);
    visit("log.audit", s.log.audit);
    visit("log.commands", s.log.commands);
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
    visit("lsf.memory_per", s.lsf.memoryPer);
    visit("lsf.memory_limit_per", s.lsf.memoryLimitPer);
    visit("lsf.hard_memory_limit", s.lsf.hardMemoryLimit);
    visit("lsf.architectures", s.lsf.architectures);
    visit("lsf.operating_systems", s.lsf.operatingSystems);
    visit("pbs.reservation_lead", s.pbs.reservationLead);
    visit("pbs.reservation_wait", s.pbs.reservationWait);
    visit("pbs.charges_projects", s.pbs.chargesProjects);
    visit("pbs.job_wide_resources", s.pbs.jobWideResources);
    visit("pbs.architectures", s.pbs.architectures);
}

void forEachSetting(Application& a, auto&& visit) {
    visit("applications.name", a.name);
    visit("applications.version", a.version);
    visit("applications.executable", a.executable);
    visit("applications.arguments", a.arguments);
    visit("applications.modules", a.modules);
    visit("applications.environment", a.environment);
}

template <class Section>
void readTable(const toml::table& table, const std::string& prefix, const fs::path& file, Section& settings,
               std::vector<Problem>& problems);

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
    void read(MemoryScope& target) const { target = require(parseName<MemoryScope>(text()), "slot, host or job"); }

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

    void read(Launcher& target) const {
        read(target.items);
        const std::string line = join(target.items, " ");
        if (trim(line).empty()) reject("needs a command");
        for (size_t at = line.find('{'); at != std::string::npos; at = line.find('{', at + 1)) {
            const std::string placeholder = line.substr(at, line.find('}', at) - at + 1);
            if (!isAmong(placeholder, Strings{"{processes}", "{processes_per_host}", "{threads}"}))
                reject(fmt::format("has {}; it may have {{processes}}, {{processes_per_host}} and {{threads}}",
                                   placeholder));
        }
    }

    void read(std::vector<Application>& target) const {
        if (!node.is_array_of_tables()) reject("must be a list of tables; start each with [[applications]]");
        std::vector<Problem> problems;
        for (const toml::node& item : *node.as_array()) {
            Application& added = target.emplace_back();
            readTable(*item.as_table(), key + ".", file, added, problems);
            if (problems.empty() && (added.name.empty() || added.executable.empty()))
                Value{item, key, file}.reject("needs a name and an executable");
            for (const auto& [name, value] : added.environment) {
                if (name.empty() || contains(name, "="))
                    Value{item, key, file}.reject(fmt::format("has \"{}\", which cannot be a variable's name", name));
            }
        }
        if (!problems.empty()) throw Error(ErrorKind::Invalid, problems);
    }

    template <class T>
    void read(std::map<std::string, T>& target) const {
        if (!node.is_table()) reject("must be a table");
        for (const auto& [name, item] : *node.as_table()) {
            Value{item, fmt::format("{}.{}", key, name.str()), file}.read(target[std::string(name.str())]);
        }
    }
};

// A key may be misspelt, or in the wrong section.
template <class Section>
std::string adviceOnUnknown(const std::string& unknown, Section& settings) {
    Strings known;
    std::string elsewhere;
    forEachSetting(settings, [&](std::string_view key, auto&) {
        known.insert(known.end(), {std::string(key), std::string(split(key, ".").front())});
        if (split(key, ".").back() == split(unknown, ".").back()) elsewhere = suggestion(key, {std::string(key)});
    });
    const std::string advice = suggestion(unknown, known);
    return !advice.empty() ? advice : !elsewhere.empty() ? elsewhere : "; docs/configuration.md lists the settings";
}

template <class Section>
void readTable(const toml::table& table, const std::string& prefix, const fs::path& file, Section& settings,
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
            if (!known && !section) value.reject("is an unknown key" + adviceOnUnknown(value.key, settings));
        } catch (const Error& error) {
            problems.insert(problems.end(), error.problems().begin(), error.problems().end());
        }
    }
}

// TOML is UTF-8, but Windows saves as UTF-16 and marks it. Any other encoding could only be guessed.
std::string asUtf8(std::string_view bytes, const fs::path& file) {
    std::string text(bytes);
    try {
        if (bytes.starts_with("\xFF\xFE") && bytes.size() % 2 == 0) {
            std::u16string units;
            for (size_t at = 2; at < bytes.size(); at += 2)
                units += static_cast<char16_t>((bytes[at] & 0xFF) | (bytes[at + 1] & 0xFF) << 8);
            text = utf8::utf16to8(units);
        }
    } catch (const utf8::exception&) {  // it is reported below
    }
    const auto bad = utf8::find_invalid(text.begin(), text.end());
    if (bad == text.end()) return text;
    fail(ErrorKind::Invalid, "{}:{}: this is not UTF-8, which TOML requires; save the file as UTF-8", file.string(),
         1 + std::count(text.begin(), bad, '\n'));
}

}  // namespace

Settings parseSettings(std::string_view toml, const fs::path& file) {
    Settings settings;
    settings.file = fs::absolute(file);
    std::vector<Problem> problems;
    try {
        readTable(toml::parse(asUtf8(toml, file)), "", file, settings, problems);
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
