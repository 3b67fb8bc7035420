#include "service/auth/name_map.h"

namespace gridgate {

namespace {

std::vector<MapLine> linesIn(std::string_view text, MapKind kind, const Path& file) {
    MapFile parsed = parseMapFile(text, kind);
    for (Problem& problem : parsed.problems) problem = {describe(problem, file.native())};
    if (!parsed.problems.empty()) throw Error(ErrorKind::Invalid, parsed.problems);
    return std::move(parsed.lines);
}

}  // namespace

NameMap::NameMap(std::string_view text, MapKind kind, const Path& file) : NameMap(linesIn(text, kind, file)) {}

NameMap::NameMap(std::vector<MapLine> lines) : lines_(std::move(lines)) {
    for (size_t i = 0; i < lines_.size(); ++i) {
        if (isIdentity(lines_[i].name)) {
            identities_.try_emplace(lines_[i].name, i);
        } else {
            rules_.push_back(i);
        }
    }
}

const MapLine* NameMap::find(const Identity& identity) const {
    const std::string name = comparableName(identity.name);
    if (const auto own = identities_.find(name); own != identities_.end()) return &lines_[own->second];
    for (const std::string& attribute : identity.attributes) {
        for (const size_t rule : rules_) {
            if (coversAttribute(lines_[rule].name, attribute)) return &lines_[rule];
        }
    }
    const auto rule =
        std::ranges::find_if(rules_, [&](size_t each) { return matchesPattern(name, lines_[each].name); });
    return rule == rules_.end() ? nullptr : &lines_[*rule];
}

std::vector<const MapLine*> NameMap::possibleFor(const std::string& identity) const {
    const std::string name = comparableName(identity);
    if (const auto own = identities_.find(name); own != identities_.end()) return {&lines_[own->second]};
    std::vector<const MapLine*> possible;
    for (const size_t rule : rules_) {
        const std::string& pattern = lines_[rule].name;
        const bool isForGroups = name.starts_with("token:") && pattern.starts_with("group:");
        const bool isForAttributes = name.starts_with('/') && pattern.starts_with('/') &&
                                     !contains(split(pattern, "/").at(1), "=");  // as a certificate's name would
        if (isForGroups || isForAttributes || matchesPattern(name, pattern)) possible.push_back(&lines_[rule]);
    }
    return possible;
}

}  // namespace gridgate
