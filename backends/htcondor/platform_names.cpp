#include "backends/htcondor/platform_names.h"

#include "model/architecture.h"
#include "model/error.h"

namespace gridgate::htcondor {
namespace {

constexpr std::pair<std::string_view, std::string_view> kArchitectures[] = {
    {"X86_64", "x86_64"}, {"INTEL", "x86_32"}, {"aarch64", "arm"}, {"ppc64le", "powerpc"}, {"PPC64", "powerpc"}};

// Not Windows, which cannot run the wrapper.
constexpr std::pair<std::string_view, std::string_view> kOperatingSystems[] = {
    {"LINUX", "linux"}, {"OSX", "macos"}, {"macOS", "macos"}, {"FREEBSD", "freebsd"}};

}  // namespace

Strings archValues(const std::string& architecture) {
    Strings values;
    for (const auto& [value, name] : kArchitectures) {
        if (isArchitecture(name, architecture)) values.emplace_back(value);
    }
    if (values.empty()) refuse("CPUArchitecture", "is {}, on which HTCondor does not run", excerpt(architecture));
    return values;
}

Strings opSysValues(const std::string& operatingSystem) {
    Strings values;
    for (const auto& [value, name] : kOperatingSystems) {
        if (name == operatingSystem) values.emplace_back(value);
    }
    if (values.empty()) {
        refuse("OperatingSystem", "is {}; HTCondor jobs can ask for LINUX, MACOS or FreeBSD", excerpt(operatingSystem));
    }
    return values;
}

std::string architectureOf(std::string_view arch) {
    if (const auto known = lookUp(kArchitectures, arch)) return std::string(*known);
    return arch.empty() ? "" : architectureOfMachine(arch);
}

std::string operatingSystemOf(std::string_view opSys) {
    return lowerCase(lookUp(kOperatingSystems, opSys).value_or(opSys));
}

}  // namespace gridgate::htcondor
