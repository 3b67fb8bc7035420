#include "backends/runtime_environments.h"

#include "backends/shell.h"
#include "model/error.h"
#include "model/versions.h"

namespace gridgate {
namespace {

bool satisfies(const VersionedName& offered, const WantedEnvironment& wanted) {
    const auto [name, version] = VersionedName::of(wanted.name);
    if (!equalIgnoringCase(offered.name, name)) return false;
    if (version.empty()) return true;
    const std::strong_ordering order = compareVersions(offered.version, version);
    if (wanted.comparison == "!=") return std::is_neq(order);
    if (std::is_eq(order)) return wanted.comparison.empty() || wanted.comparison.ends_with('=');
    return wanted.comparison.starts_with(std::is_lt(order) ? '<' : '>');
}

// A job that names no version gets the environment that has none, if there is one.
std::optional<std::string> choose(const WantedEnvironment& wanted, const Strings& offered) {
    std::optional<std::string> best;
    for (const std::string& each : offered) {
        const VersionedName parts = VersionedName::of(each);
        if (!satisfies(parts, wanted)) continue;
        if (wanted.comparison.empty() && equalIgnoringCase(each, wanted.name)) return each;
        if (!best || std::is_gt(compareVersions(parts.version, VersionedName::of(*best).version))) best = each;
    }
    return best;
}

std::string scriptOf(const std::string& name, const Settings& settings) {
    const auto found = settings.runtimeEnvironments.find(name);
    if (found == settings.runtimeEnvironments.end()) return "";
    const auto& [script, isFile] = found->second;
    return isFile ? ". " + shell::quote(script) : script;
}

}  // namespace

Strings offeredEnvironments(const Settings& settings) {
    Strings names;
    for (const auto& [name, environment] : settings.runtimeEnvironments) names.push_back(name);
    if (!isAmong(kProxyEnvironment, names)) names.emplace_back(kProxyEnvironment);
    return names;
}

void applyEnvironments(JobRequest& request, const Settings& settings) {
    std::vector<SetUp>& setUps = request.program.setUps;
    const Strings offered = request.environments.empty() ? Strings() : offeredEnvironments(settings);
    for (const WantedEnvironment& wanted : request.environments) {
        const auto servesAlready = [&](const SetUp& each) {
            return each.options == wanted.options && satisfies(VersionedName::of(each.name), wanted);
        };
        if (std::ranges::any_of(setUps, servesAlready)) continue;
        const std::optional<std::string> name = choose(wanted, offered);
        if (!name && !wanted.isOptional) {
            refuse("RuntimeEnvironment", "{}{} is not offered here; the site has: {}", wanted.comparison,
                   excerpt(wanted.name), excerpt(join(offered, ", "), 300));
        }
        if (name) setUps.push_back({*name, scriptOf(*name, settings), wanted.options});
        if (!name)
            request.arc.notes.push_back(
                fmt::format("the optional runtime environment {} is not offered here", excerpt(wanted.name)));
    }
}

}  // namespace gridgate
