#include "backends/gridengine/platform_names.h"

#include <fnmatch.h>

#include <span>

#include "model/architecture.h"
#include "model/error.h"
#include "model/text.h"

namespace gridgate::gridengine {
namespace {

using ArchPattern = std::pair<std::string_view, const char*>;

constexpr ArchPattern kProcessors[] = {{"x86_64", "*-amd64"}, {"x86_64", "*-x64"},   {"x86_32", "*-x86"},
                                       {"arm", "*-arm*"},     {"powerpc", "*-ppc*"}, {"sparc", "*-sparc*"},
                                       {"ia64", "*-ia64"},    {"mips", "*-mips*"}};
constexpr ArchPattern kSystems[] = {{"linux", "lx*"},     {"linux", "ulx*"},    {"linux", "xlx*"}, {"solaris", "sol-*"},
                                    {"macos", "darwin*"}, {"freebsd", "fbsd*"}, {"aix", "aix*"}};

std::string patternsFor(std::span<const ArchPattern> table, const std::string& wanted, std::string_view element) {
    Strings patterns;
    for (const auto& [name, pattern] : table) {
        if (isArchitecture(name, wanted)) patterns.emplace_back(pattern);
    }
    if (patterns.empty()) refuse(element, "{} has no name in Grid Engine", excerpt(wanted));
    return join(patterns, "|");
}

std::string nameMatching(std::span<const ArchPattern> table, const std::string& arch) {
    for (const auto& [name, pattern] : table) {
        if (::fnmatch(pattern, arch.c_str(), 0) == 0) return std::string(name);
    }
    return "other";
}

}  // namespace

std::string archExpression(const std::string& architecture, const std::string& operatingSystem) {
    Strings halves;
    if (!operatingSystem.empty()) halves.push_back(patternsFor(kSystems, operatingSystem, "OperatingSystem"));
    if (!architecture.empty()) halves.push_back(patternsFor(kProcessors, architecture, "CPUArchitecture"));
    return halves.size() == 2 ? "(" + join(halves, ")&(") + ")" : join(halves, "");
}

void applyArch(std::string_view arch, HostInfo& host) {
    if (arch.empty() || arch == "-") return;
    host.cpuArch = nameMatching(kProcessors, std::string(arch));
    host.osName = nameMatching(kSystems, std::string(arch));
}

}  // namespace gridgate::gridengine
