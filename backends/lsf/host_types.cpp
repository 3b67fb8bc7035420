#include "backends/lsf/host_types.h"

#include "model/architecture.h"
#include "model/error.h"

namespace gridgate::lsf {
namespace {

struct HostType {
    const char* name;
    const char* architecture;
    const char* operatingSystem;
};

constexpr HostType kHostTypes[] = {
    {"X86_64", "x86_64", "linux"},        {"LINUX86", "x86_32", "linux"},    {"LINUXPPC64", "powerpc", "linux"},
    {"LINUXPPC64LE", "powerpc", "linux"}, {"LINUX_ARM64", "arm", "linux"},   {"IBMAIX64", "powerpc", "aix"},
    {"SOL64", "sparc", "solaris"},        {"SOLX8664", "x86_64", "solaris"},
};

std::string nameWithType(const std::map<std::string, Strings>& table, std::string_view type, std::string otherwise) {
    for (const auto& [name, types] : table) {
        if (std::ranges::any_of(types, [&](const std::string& each) { return equalIgnoringCase(each, type); }))
            otherwise = name;  // the last, so x86_64 rather than its family x86
    }
    return otherwise;
}

Strings typesNamed(const std::map<std::string, Strings>& table, const std::string& wanted, std::string_view element,
                   std::string_view setting) {
    Strings found;
    for (const auto& [name, types] : table) {
        if (isArchitecture(name, wanted)) found.insert(found.end(), types.begin(), types.end());
    }
    if (found.empty())
        refuse(element, "{} has no LSF host type here; a site can add one under [lsf.{}]", excerpt(wanted), setting);
    return found;
}

}  // namespace

HostTypes::HostTypes(const LsfSettings& settings) {
    for (const HostType& type : kHostTypes) {
        architectures_[type.architecture].emplace_back(type.name);
        operatingSystems_[type.operatingSystem].emplace_back(type.name);
    }
    for (const auto& [name, types] : settings.architectures) architectures_[lowerCase(name)] = types;
    for (const auto& [name, types] : settings.operatingSystems) operatingSystems_[lowerCase(name)] = types;
}

Strings HostTypes::withArchitecture(const std::string& name) const {
    return typesNamed(architectures_, name, "CPUArchitecture", "architectures");
}

Strings HostTypes::withOperatingSystem(const std::string& name) const {
    return typesNamed(operatingSystems_, name, "OperatingSystem", "operating_systems");
}

std::string HostTypes::architectureOf(std::string_view type) const {
    return nameWithType(architectures_, type, architectureOfMachine(type));
}

std::string HostTypes::operatingSystemOf(std::string_view type) const {
    return nameWithType(operatingSystems_, type, contains(lowerCase(type), "linux") ? "linux" : "other");
}

}  // namespace gridgate::lsf
