#include "service/auth/membership.h"

#include "config/map_file.h"

namespace gridgate {
namespace {

constexpr std::string_view kGroupPrefix = "group:";
constexpr std::string_view kTokenPrefix = "token:";

// Empty if there is none.
std::string voWith(const Vos& vos, const std::function<bool(const std::string&)>& isMember) {
    std::string best;
    size_t longest = 0;
    for (const auto& [name, vo] : vos) {
        for (const std::string& member : vo.members) {
            if (member.size() > longest && isMember(member)) std::tie(best, longest) = std::pair(name, member.size());
        }
    }
    return best;
}

// A group is written without its issuer.
std::string fqanOf(const std::string& attribute) {
    return excerpt(attribute.starts_with(kGroupPrefix) ? attribute.substr(attribute.find(',') + 1) : attribute, 255);
}

}  // namespace

Membership membershipOf(const Identity& identity, const Vos& vos) {
    for (const std::string& attribute : identity.attributes) {
        const std::string vo =
            voWith(vos, [&](const std::string& member) { return coversAttribute(member, attribute); });
        if (!vo.empty()) return {vo, fqanOf(attribute)};
    }
    const std::string name = comparableName(identity.name);
    const std::string vo =
        voWith(vos, [&](const std::string& member) { return matchesPattern(name, comparableName(member)); });
    return {vo, vo.empty() && !identity.attributes.empty() ? fqanOf(identity.attributes.front()) : ""};
}

bool hasRole(const Strings& role, const Identity& identity, const Membership& membership) {
    const std::string name = comparableName(identity.name);
    return std::ranges::any_of(role, [&](const std::string& member) {
        if (member.starts_with(kVoPrefix)) return member.substr(kVoPrefix.size()) == membership.vo;
        if (!isAttribute(member)) return member == "*" || comparableName(member) == name;
        return std::ranges::any_of(identity.attributes,
                                   [&](const std::string& each) { return coversAttribute(member, each); });
    });
}

Identity submitterOf(const std::string& name, const Membership& membership) {
    if (membership.fqan.empty()) return {name};
    if (!name.starts_with(kTokenPrefix)) return {name, {membership.fqan}};
    const std::string_view issuer = split(name, ",").front().substr(kTokenPrefix.size());
    return {name, {fmt::format("{}{},{}", kGroupPrefix, issuer, membership.fqan)}};
}

}  // namespace gridgate
