#include "backends/command/directives.h"

#include <functional>

#include "config/schedulers.h"
#include "model/architecture.h"
#include "model/error.h"

namespace gridgate {

const std::string& checkedName(const std::string& value, std::string_view element, std::string_view punctuation) {
    if (!value.empty() && !isCheckedName(value, punctuation)) {
        refuse(element, "\"{}\" may have only letters, digits and {} for this scheduler", excerpt(value), punctuation);
    }
    return value;
}

bool isCheckedName(std::string_view value, std::string_view punctuation) {
    return madeOf(value, punctuation) && !value.starts_with('-');
}

std::string adaptedName(std::string_view name) {
    constexpr size_t kLongestName = 100;
    std::string word(name.substr(0, kLongestName));
    std::ranges::replace_if(
        word,
        [](char c) {
            return !madeOf({&c, 1}, "._-");
        },
        '_');
    return word.empty() || std::isalpha(word.front()) != 0 ? word : "j" + word;
}

std::string unsetForJob(Strings names, const Settings& settings) {
    std::ranges::move(variablesKeptFromJobs(settings), std::back_inserter(names));
    return fmt::format("unset {}\n", join(names, " "));
}

Strings unsuitableHosts(const std::vector<HostInfo>& hosts, const std::set<std::string>& candidates,
                        const std::string& architecture, const std::string& operatingSystem) {
    std::set<std::string> wanted;
    for (const std::string& name : candidates) wanted.insert(shortHostName(name));
    std::set<std::string> unsuitable;
    const auto require = [&](std::string_view element, const std::function<bool(const HostInfo&)>& suits) {
        for (const HostInfo& host : hosts) {
            if (!suits(host)) unsuitable.insert(host.hostName);
        }
        if (!hosts.empty() && unsuitable.size() == hosts.size()) refuse(element, "matches no host of this cluster");
    };
    require("CandidateHosts",
            [&](const HostInfo& host) { return wanted.empty() || wanted.contains(shortHostName(host.hostName)); });
    require("CPUArchitecture", [&](const HostInfo& host) {
        return architecture.empty() || isArchitecture(host.cpuArch, architecture) ||
               (hasNeverBooted(host) && !machinePrefixesOf(architecture).empty());
    });
    require("OperatingSystem", [&](const HostInfo& host) {
        return operatingSystem.empty() || operatingSystem == (hasNeverBooted(host) ? "linux" : host.osName);
    });
    return {unsuitable.begin(), unsuitable.end()};
}

}  // namespace gridgate
