#include "backends/loadleveler/platform_names.h"

#include "model/error.h"

namespace gridgate::loadleveler {

PlatformNames PlatformNames::architectures(const LoadLevelerSettings& settings) {
    const Table builtIn = {
        {"powerpc", {"R6000", "PPC64", "ppc64"}},
        {"x86_64", {"AMD64", "x86_64"}},
        {"x86_32", {"i386", "i686"}},
        {"x86", {"AMD64", "x86_64", "i386", "i686"}},
    };
    return {"CPUArchitecture", "architectures", builtIn, settings.architectures};
}

PlatformNames PlatformNames::operatingSystems(const LoadLevelerSettings& settings) {
    const Table builtIn = {
        {"linux", {"Linux2", "Linux3"}},
        {"aix", {"AIX53", "AIX61", "AIX71"}},
    };
    return {"OperatingSystem", "operating_systems", builtIn, settings.operatingSystems};
}

PlatformNames::PlatformNames(std::string_view element, std::string_view setting, Table builtIn, const Table& site)
    : element_(element), setting_(setting), table_(std::move(builtIn)) {
    for (const auto& [name, spellings] : site) table_[lowerCase(name)] = spellings;
}

const Strings& PlatformNames::spellingsOf(const std::string& jsdlName) const {
    const auto found = table_.find(jsdlName);
    if (found == table_.end() || found->second.empty()) {
        refuse(element_, "{} has no LoadLeveler name here; a site can add one under [loadleveler.{}]",
               excerpt(jsdlName), setting_);
    }
    return found->second;
}

std::string PlatformNames::jsdlName(std::string_view spelling) const {
    const auto matches = [&](const std::string& known) { return equalIgnoringCase(known, spelling); };
    std::string found = lowerCase(spelling);
    for (const auto& [name, spellings] : table_) {
        if (std::ranges::any_of(spellings, matches)) found = name;  // the last, so x86_64 rather than its family x86
    }
    return found;
}

}  // namespace gridgate::loadleveler
