#include "client/sites.h"

#include <cstdlib>

#include "client/terminal.h"
#include "system/descriptor.h"

namespace gridgate::client {

Sites::Sites(ServiceAddress flags, const std::string& list) : flags_(std::move(flags)) {
    std::set<std::string> seen;
    const auto choose = [&](const std::string& name) {
        if (seen.insert(name).second) chosen_.push_back(addressOf(name));
    };
    if (list == kAllSites) {
        for (const auto& [name, site] : known()) choose(name);
        if (chosen_.empty()) fail(ErrorKind::Invalid, "no site is known; list them in {}", sitesFile().native());
    } else if (list.empty()) {
        chosen_ = {flags_};
    } else {
        for (const std::string_view name : split(list, ",")) choose(std::string(trim(name)));
    }
}

// Someone who has no home, as under some daemons, knows no sites.
const std::map<std::string, Site>& Sites::known() const {
    if (std::getenv("HOME") == nullptr && std::getenv("XDG_CONFIG_HOME") == nullptr) known_.emplace();
    if (!known_) known_ = parseSites(readFileIfAny(sitesFile()).value_or(""), sitesFile());
    return *known_;
}

ServiceAddress Sites::addressOf(const std::string& name) const {
    const auto found = known().find(name);
    if (found == known().end()) {
        Strings names;
        for (const auto& [each, site] : known()) names.push_back(each);
        fail(ErrorKind::Invalid, "there is no site \"{}\" in {}{}", excerpt(name), sitesFile().native(),
             names.empty() ? "" : "; it has " + join(names, ", "));
    }
    if (!(flags_.url + flags_.tokenFile + flags_.user + flags_.passwordFile).empty())
        fail(ErrorKind::Invalid, "the site {} has its own address and credential; leave out the flags for those", name);
    return {.name = name, .site = found->second};
}

// A label or a job's name may have a colon too. Only before an activity's id is an unknown name a mistyped site.
bool Sites::isSiteBefore(const std::string& id, size_t colon) const {
    if (colon == std::string::npos || !madeOf(id.substr(0, colon), "._-")) return false;
    const std::string whole = id.substr(colon + 1, id.find('_', colon) - colon - 1);
    return known().contains(id.substr(0, colon)) ||
           (whole.size() == 16 && whole.find_first_not_of("0123456789abcdef") == std::string::npos);
}

Addresses Sites::narrowedBy(const std::vector<std::string*>& ids) const {
    std::set<std::string> names;
    for (std::string* id : ids) {
        const size_t colon = id->find(':');
        if (!isSiteBefore(*id, colon)) continue;
        if (colon + 1 == id->size()) fail(ErrorKind::Invalid, "\"{}\" names a site, but has no id after it", *id);
        names.insert(id->substr(0, colon));
        id->erase(0, colon + 1);
    }
    if (names.size() > 1)
        fail(ErrorKind::Invalid, "the ids are of {}, but must be of one site",
             join({names.begin(), names.end()}, " and "));
    return names.empty() ? chosen_ : Addresses{addressOf(*names.begin())};
}

ServiceAddress Sites::sole(const std::vector<std::string*>& ids) const {
    const Addresses addresses = narrowedBy(ids);
    if (addresses.size() > 1) fail(ErrorKind::Invalid, "with several sites, give each id as SITE:ID");
    return addresses.front();
}

std::vector<IdsAtSite> Sites::grouped(Strings ids) const {
    std::vector<IdsAtSite> groups;
    for (std::string& id : ids) {
        const ServiceAddress address = sole({&id});
        auto group = std::ranges::find(groups, address.name, [](const IdsAtSite& each) { return each.address.name; });
        if (group == groups.end()) group = groups.insert(group, {address, {}});
        group->ids.push_back(id);
    }
    return groups;
}

// For an id within other text. Gives "NAME:" and that id, or nothing.
std::string Sites::takeSiteFrom(std::string& text, size_t at) const {
    const size_t colon = text.find(':', at);
    if (colon == std::string::npos || !known().contains(text.substr(at, colon - at))) return "";
    const std::string id = text.substr(at, text.find(':', colon + 1) - at);
    text.erase(at, colon - at + 1);
    return id;
}

Addresses Sites::narrowedBy(JobFlags& flags) const {
    const auto mayHaveSite = [](const std::string& text) { return std::ranges::count(text, ':') > 1; };
    Strings prefixes;
    for (std::string& input : flags.inputsFrom) {
        if (mayHaveSite(input)) prefixes.push_back(takeSiteFrom(input, 0));
    }
    for (auto& [name, list] : flags.sbatch) {
        if (name != "--dependency" || !mayHaveSite(list)) continue;
        for (size_t at = list.find(':'); at != std::string::npos; at = list.find(':', at + 1))
            prefixes.push_back(takeSiteFrom(list, at + 1));
    }
    std::vector<std::string*> ids = {&flags.reservation};
    for (Strings* list : {&prefixes, &flags.after, &flags.afterAny}) {
        for (std::string& id : *list) ids.push_back(&id);
    }
    Addresses sites = narrowedBy(ids);
    if (!chosen_.front().name.empty() && std::ranges::count(chosen_, sites.front().name, &ServiceAddress::name) == 0)
        fail(ErrorKind::Invalid, "the job names an id at {}, and so must run there; --site does not have that site",
             sites.front().name);
    return sites;
}

int runForEach(const std::vector<IdsAtSite>& groups,
               const std::function<int(const ServiceAddress&, const Strings&)>& command) {
    int exitStatus = 0;
    for (const auto& [address, ids] : groups) {
        try {
            exitStatus = std::max(exitStatus, command(address, ids));
        } catch (const Error& error) {
            report(atSite(address, error));
            exitStatus = std::max(exitStatus, 1);
        }
    }
    return exitStatus;
}

Error atSite(const ServiceAddress& address, const Error& error) {
    std::vector<Problem> problems = error.problems();
    for (Problem& problem : problems) {
        if (!address.name.empty()) problem.message.insert(0, address.name + ": ");
    }
    return {error.kind(), problems};
}

Addresses impatient(Addresses addresses) {
    for (ServiceAddress& address : addresses) address.isImpatient = addresses.size() > 1;
    return addresses;
}

}  // namespace gridgate::client
