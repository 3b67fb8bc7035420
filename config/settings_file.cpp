#include "config/settings_file.h"

#include <toml++/toml.h>
#include <utf8.h>

#include <any>
#include <cmath>
#include <functional>
#include <sstream>

#include "config/consistency.h"
#include "config/setting_keys.h"
#include "config/sites.h"
#include "model/encoding.h"
#include "model/error.h"

namespace gridgate {
namespace {

namespace fs = std::filesystem;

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
    void read(HealthMode& target) const { target = require(parseName<HealthMode>(text()), "off, report or repair"); }
    void read(ApelRecords& target) const {
        target = require(parseName<ApelRecords>(text()), "jobs, summaries or both");
    }
    void read(BenchmarkType& target) const {
        target = require(parseName<BenchmarkType>(text()), "HEPscore23, HEPSPEC or Si2k");
    }

    void read(double& target) const {
        target = node.value_or(0.0);
        if (std::isnan(target) || target <= 0 || target >= 1e7) reject("must be a number above zero");
    }

    template <class T>
    void read(Reloadable<T>& target) const {
        T value{};
        read(value);
        target = std::move(value);
    }

    Diagnosis rule(std::string_view name) const {
        Strings rules = {nameOf(Diagnosis::FailingHost)};
        for (const std::string& each : namesOf(Diagnosis{})) {
            if (isTrouble(parseName<Diagnosis>(each).value())) rules.push_back(each);
        }
        const std::optional<Diagnosis> named = parseName<Diagnosis>(name);
        if (named && isAmong(nameOf(*named), rules)) return *named;
        const std::string advice = suggestion(name, rules);
        reject(fmt::format("has \"{}\", which is no rule{}", excerpt(name),
                           advice.empty() ? "; they are " + join(rules, ", ") : advice));
    }

    void read(std::set<Diagnosis>& target) const {
        Strings names;
        read(names);
        for (const std::string& name : names) target.insert(rule(name));
    }

    void read(std::map<Diagnosis, Seconds>& target) const {
        std::map<std::string, Seconds> ages;
        read(ages);
        for (const auto& [name, age] : ages) target[rule(name)] = age;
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

    void read(JobDefaults& target) const {
        if (!node.is_table()) reject("must be a table; start each queue's with [queue_defaults.NAME]");
        std::vector<Problem> problems;
        readTable(*node.as_table(), "queue_defaults.", file, target, problems);
        if (!problems.empty()) throw Error(ErrorKind::Invalid, problems);
    }

    void read(RuntimeEnvironment& target) const {
        if (!node.is_table()) reject("must be a table; start each with [runtime_environments.\"NAME\"]");
        std::vector<Problem> problems;
        readTable(*node.as_table(), "runtime_environments.", file, target, problems);
        if (!problems.empty()) throw Error(ErrorKind::Invalid, problems);
        // One word is of no use as a line for the shell, so it is a file. Like any path here, it may be relative.
        const bool isPath = words(target.script).size() == 1 && target.script.find_first_of("=$;") == std::string::npos;
        if (isPath) target.script = fs::absolute(file.parent_path() / trim(target.script)).lexically_normal();
        target.isFile = isPath;
    }

    void read(Vo& target) const {
        if (!node.is_table()) reject("must be a table; start each VO's with [vos.NAME]");
        for (const auto& [name, item] : *node.as_table()) {
            if (item.is_table())
                reject("has a table inside it; put a name with dots in quotes: [vos.\"vo.example.org\"]");
        }
        std::vector<Problem> problems;
        readTable(*node.as_table(), "vos.", file, target, problems);
        if (!problems.empty()) throw Error(ErrorKind::Invalid, problems);
        if (target.members.empty()) reject("needs members");
        if (target.share > 100) reject("has a share above 100; it is a percentage of limits.max_submitted");
    }

    void read(Site& target) const {
        if (!node.is_table()) reject("is outside any site; start each site with [NAME]");
        if (key == kAllSites || !madeOf(key, "._-") || key.starts_with('-'))
            reject("cannot be a site's name; use letters, digits, dots and dashes, and not \"all\"");
        for (const auto& [name, item] : *node.as_table()) {
            if (item.is_table())
                reject(fmt::format("has a table inside it; for a name with a dot, write [\"{}.{}\"]", key, name.str()));
        }
        std::vector<Problem> problems;
        readTable(*node.as_table(), "", file, target, problems);
        if (!problems.empty()) throw Error(ErrorKind::Invalid, problems);
        if (target.url.empty()) reject("needs a url");
        if (!target.tokenFile.empty() + !target.user.empty() + !target.certificateFile.empty() > 1)
            reject("may have only one of token_file, user and certificate_file");
        if (target.user.empty() && !target.passwordFile.empty()) reject("has a password_file, and so needs a user");
        if (target.certificateFile.empty() && !target.keyFile.empty())
            reject("has a key_file, and so needs a certificate_file");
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
    if (!advice.empty() || !elsewhere.empty()) return advice.empty() ? elsewhere : advice;
    return fmt::format("; docs/{}.md lists the settings", std::is_same_v<Section, Site> ? "client" : "configuration");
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
    std::string text = fromMarkedUtf16(bytes);
    const auto bad = utf8::find_invalid(text.begin(), text.end());
    if (bad == text.end()) return text;
    fail(ErrorKind::Invalid, "{}:{}: this is not UTF-8, which TOML requires; save the file as UTF-8", file.string(),
         1 + std::count(text.begin(), bad, '\n'));
}

// Throws an Error with all the problems that `read` has found, in the order of their lines.
void readFileWith(std::string_view toml, const fs::path& file,
                  const std::function<void(const toml::table&, std::vector<Problem>&)>& read) {
    std::vector<Problem> problems;
    try {
        read(toml::parse(asUtf8(toml, file)), problems);
    } catch (const toml::parse_error& error) {
        fail(ErrorKind::Invalid, "{}:{}: {}", file.string(), error.source().begin.line, error.description());
    }
    std::ranges::stable_sort(problems, {}, &Problem::line);
    for (Problem& problem : problems) problem = {describe(problem, file.string())};
    if (!problems.empty()) throw Error(ErrorKind::Invalid, problems);
}

// gridgate's folder under one of the XDG homes.
fs::path underXdgHome(const char* variable, const char* usual) {
    const char* given = std::getenv(variable);
    if (given != nullptr && *given == '/') return fs::path(given) / "gridgate";
    const char* home = std::getenv("HOME");
    if (home == nullptr || *home == '\0') fail(ErrorKind::Invalid, "neither {} nor HOME is set", variable);
    return fs::path(home) / usual / "gridgate";
}

}  // namespace

Settings parseSettings(std::string_view toml, const fs::path& file) {
    Settings settings;
    settings.file = fs::absolute(file);
    readFileWith(toml, file, [&](const toml::table& table, std::vector<Problem>& problems) {
        readTable(table, "", file, settings, problems);
        forEachSetting(settings, [&](const char* key, auto& /*value*/) {
            if (const auto value = table.at_path(key)) settings.written[key] = (std::ostringstream() << value).str();
        });
    });
    checkConsistent(settings, file);
    return settings;
}

ReloadReport adoptSettings(Settings& running, Settings fresh) {
    std::map<std::string_view, std::any> values;
    forEachSetting(fresh, [&]<class T>(const char* key, T& value) {
        if constexpr (kIsReloadable<T>) values[key] = value;
    });
    ReloadReport report;
    forEachSetting(running, [&]<class T>(const char* key, T& value) {
        if (running.written[key] == fresh.written[key]) return;
        (kIsReloadable<T> ? report.applied : report.needsRestart).emplace_back(key);
        if constexpr (kIsReloadable<T>) {
            value = std::any_cast<T>(values.at(key));
            running.written[key] = fresh.written[key];
        }
    });
    return report;
}

std::map<std::string, Site> parseSites(std::string_view toml, const fs::path& file) {
    std::map<std::string, Site> sites;
    readFileWith(toml, file, [&](const toml::table& table, std::vector<Problem>& problems) {
        for (const auto& [name, node] : table) {
            try {
                Value{node, std::string(name.str()), file}.read(sites[std::string(name.str())]);
            } catch (const Error& error) {
                problems.insert(problems.end(), error.problems().begin(), error.problems().end());
            }
        }
    });
    return sites;
}

fs::path defaultStateDir() {
    return underXdgHome("XDG_STATE_HOME", ".local/state");
}

fs::path sitesFile() {
    return underXdgHome("XDG_CONFIG_HOME", ".config") / "sites.toml";
}

}  // namespace gridgate
