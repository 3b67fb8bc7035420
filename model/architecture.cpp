#include "model/architecture.h"

#include "model/text.h"

namespace gridgate {

std::string architectureOfMachine(std::string_view machine) {
    constexpr std::pair<std::string_view, std::string_view> kByPrefix[] = {
        {"x86_64", "x86_64"}, {"amd64", "x86_64"}, {"i686", "x86_32"}, {"i386", "x86_32"}, {"aarch64", "arm"},
        {"arm", "arm"},       {"ppc", "powerpc"},  {"sparc", "sparc"}, {"mips", "mips"},   {"ia64", "ia64"}};
    for (const auto& [prefix, name] : kByPrefix) {
        if (lowerCase(machine).starts_with(prefix)) return std::string(name);
    }
    return "other";
}

bool isArchitecture(std::string_view hosts, std::string_view wanted) {
    return hosts == wanted || (wanted == "x86" && hosts.starts_with("x86"));
}

}  // namespace gridgate
