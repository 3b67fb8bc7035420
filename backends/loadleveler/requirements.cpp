#include "backends/loadleveler/requirements.h"

#include <fmt/core.h>

#include "backends/command/directives.h"
#include "backends/loadleveler/platform_names.h"

namespace gridgate::loadleveler {
namespace {

constexpr std::string_view kLiteralPunctuation = "._-+";

std::string literal(std::string_view element, const std::string& name) {
    return '"' + checkedName(name, element, kLiteralPunctuation) + '"';
}

std::string anyOf(std::string_view variable, std::string_view element, const Strings& values) {
    Strings terms;
    for (const std::string& value : values)
        terms.push_back(fmt::format("({} == {})", variable, literal(element, value)));
    return terms.size() == 1 ? terms[0] : "(" + join(terms, " || ") + ")";
}

std::string atLeast(std::string_view variable, const MinimumSize& size, int64_t unit) {
    return fmt::format("({} {} {})", variable, size.exclusive ? ">" : ">=", size.bound.in(unit));
}

}  // namespace

std::string requirementsOf(const Resources& resources, const LoadLevelerSettings& settings) {
    Strings terms;
    Strings hosts;
    for (const std::string& host : resources.candidateHosts) hosts.push_back(literal("HostName", host));
    if (!hosts.empty()) terms.push_back(fmt::format("(Machine == {{ {} }})", join(hosts, " ")));
    if (resources.memoryPerHost) terms.push_back(atLeast("Memory", *resources.memoryPerHost, kMiB));
    if (resources.diskPerHost) terms.push_back(atLeast("Disk", *resources.diskPerHost, kKiB));
    if (const std::string& name = resources.architecture; !name.empty()) {
        terms.push_back(anyOf("Arch", "CPUArchitecture", PlatformNames::architectures(settings).spellingsOf(name)));
    }
    if (const std::string& name = resources.operatingSystem; !name.empty()) {
        terms.push_back(anyOf("OpSys", "OperatingSystem", PlatformNames::operatingSystems(settings).spellingsOf(name)));
    }
    for (const std::string& property : resources.nodeProperties)
        terms.push_back(anyOf("Feature", "NodeProperty", {property}));
    if (!resources.gpuModel.empty())
        terms.push_back(anyOf("Feature", "GpuModel", {settings.gpuFeaturePrefix + resources.gpuModel}));
    return join(terms, " && ");
}

bool isNodeProperty(std::string_view name) {
    return isCheckedName(name, kLiteralPunctuation);
}

}  // namespace gridgate::loadleveler
