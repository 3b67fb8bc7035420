#include "model/architecture.h"

namespace gridgate {

namespace {

constexpr std::pair<std::string_view, std::string_view> kByPrefix[] = {
    {"x86_64", "x86_64"}, {"amd64", "x86_64"}, {"i686", "x86_32"}, {"i386", "x86_32"}, {"aarch64", "arm"},
    {"arm", "arm"},       {"ppc", "powerpc"},  {"sparc", "sparc"}, {"mips", "mips"},   {"ia64", "ia64"}};

}  // namespace

std::string architectureOfMachine(std::string_view machine) {
    for (const auto& [prefix, name] : kByPrefix) {
        if (lowerCase(machine).starts_with(prefix)) return std::string(name);
    }
    return "other";
}

bool isArchitecture(std::string_view hosts, std::string_view wanted) {
    return hosts == wanted || (wanted == "x86" && hosts.starts_with("x86"));
}

Strings machinePrefixesOf(std::string_view architecture) {
    Strings prefixes;
    for (const auto& [prefix, name] : kByPrefix) {
        if (isArchitecture(name, architecture)) prefixes.emplace_back(prefix);
    }
    return prefixes;
}

}  // namespace gridgate
