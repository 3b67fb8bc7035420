// Values for a scheduler's directives. A directive takes only what is checked here; all else goes in the script's body.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate {

// Gives the value if it has only letters, digits and `punctuation`, and does not start with "-".
// Otherwise throws an Error about `element`: a name that selects something is never adapted.
const std::string& checkedName(const std::string& value, std::string_view element,
                               std::string_view punctuation = "._-+/:@");

// Whether the value is not empty, and checkedName() would give it.
bool isCheckedName(std::string_view value, std::string_view punctuation);

// A job's name as any scheduler takes it: ASCII letters, digits and "._-", starting with a letter. Empty stays empty.
std::string adaptedName(std::string_view name);

// For a scheduler whose jobs inherit the submit command's variables: a line of the script that removes these, and the
// site's command_variables.
std::string unsetForJob(Strings names, const Settings& settings);

// A scheduler learns a host's platform only when the host first starts, and a cloud node may never have.
inline bool hasNeverBooted(const HostInfo& host) {
    return host.cpuArch.empty() && host.osName.empty();
}

// For a scheduler that cannot choose among hosts by itself: the names of those that do not suit the request's
// CandidateHosts, CPUArchitecture and OperatingSystem. Throws an Error about the element that leaves none.
// A host that has never booted is taken to run Linux, on any known architecture.
Strings unsuitableHosts(const std::vector<HostInfo>& hosts, const std::set<std::string>& candidates,
                        const std::string& architecture, const std::string& operatingSystem);

}  // namespace gridgate
