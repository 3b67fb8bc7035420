#include "backends/gridengine/options.h"

#include "backends/command/directives.h"
#include "model/error.h"

namespace gridgate::gridengine {
namespace {

// With the number of values that each takes. Any other could change where, as what, or how often the wrapper runs.
const std::map<std::string, size_t> kNativeFlags = {
    {"-a", 1}, {"-ac", 1}, {"-binding", 1}, {"-dl", 1}, {"-hard", 0}, {"-hold_jid", 1}, {"-js", 1},   {"-l", 1},
    {"-M", 1}, {"-m", 1},  {"-P", 1},       {"-p", 1},  {"-pe", 2},   {"-R", 1},        {"-soft", 0}, {"-v", 1}};

const Strings kRepeatableFlags = {"-l", "-v", "-ac", "-hard", "-soft"};

// Quotes, "#" and "\" mean something in a directive.
constexpr std::string_view kNativePunctuation = "._-+/:@,=*?|&!()[]";

// Each would get round the queues that the site offers.
const Strings kQueueResources = {"q", "qname"};

constexpr std::string_view kResourcePunctuation = "._-";

}  // namespace

void Options::addName(const std::string& flag, const std::string& value, std::string_view element) {
    if (!value.empty()) add({flag, checkedName(value, element, "._-+/")});
}

void Options::claimResource(const std::string& name, std::string_view element) {
    if (name.empty()) refuse(element, "needs the name of a Grid Engine resource");
    if (isAmong(name, kQueueResources)) refuse(element, "may not choose the queue; use Queue");
    const auto [earlier, isNew] = resources_.emplace(checkedName(name, element, kResourcePunctuation), element);
    if (!isNew) refuse(element, "asks for {}, as {} does; keep one", name, earlier->second);
}

void Options::addResource(const std::string& name, const std::string& value, std::string_view element) {
    if (value.empty()) return;
    claimResource(name, element);
    add({"-l", name + "=" + value});
}

void Options::addPlaces(const std::string& queues, const std::set<std::string>& hosts) {
    Strings places;
    for (const std::string& queue : queues.empty() ? Strings{"*"} : queuesIn(checkedName(queues, "Queue", "._-+,"))) {
        for (const std::string& host : hosts)
            places.push_back(queue + "@" + checkedName(host, "CandidateHosts", "._-"));
    }
    if (!queues.empty() || !hosts.empty()) add({"-q", hosts.empty() ? queues : join(places, ",")});
}

bool Options::has(std::string_view flag) const {
    return std::ranges::any_of(options_, [&](const Strings& option) { return option.front() == flag; });
}

// Gives the terms that are kept.
std::string Options::claimResources(const std::string& list, const NativeOption& native) {
    Strings kept;
    for (const std::string_view term : split(list, ",")) {
        const std::string name(term.substr(0, term.find('=')));
        if (native.isDefault() && resources_.contains(name)) continue;
        claimResource(name, native.element());
        kept.emplace_back(term);
    }
    return join(kept, ",");
}

void Options::addNative(const NativeOption& native) {
    const std::string element = native.element();
    const Strings parts = words(native.text);
    Strings line;  // they stay on one, since -soft lasts no longer
    for (size_t at = 0; at < parts.size();) {
        const std::string& flag = parts[at++];
        const auto known = kNativeFlags.find(flag);
        if (known == kNativeFlags.end()) {
            refuse(element, "may not use {}; docs/gridengine.md lists the options that it may", excerpt(flag));
        }
        if (parts.size() - at < known->second) refuse(element, "gives too few values for {}", flag);
        Strings option = {flag};
        while (option.size() <= known->second) {
            const std::string& value = option.emplace_back(parts[at++]);
            if (flag != "-p" || !parseNumber(value)) checkedName(value, element, kNativePunctuation);
        }
        const bool mayRepeat = isAmong(flag, kRepeatableFlags);
        if (native.isDefault() && !mayRepeat && (has(flag) || isAmong(flag, nativeFlags_))) continue;
        if (!mayRepeat && has(flag)) refuse(element, "repeats {}, which another element sets; keep one", flag);
        if (flag == "-l") option.back() = claimResources(option.back(), native);
        nativeFlags_.push_back(flag);
        if (!option.back().empty()) line.insert(line.end(), option.begin(), option.end());
    }
    // Of two values for one variable or resource the later wins, so a default goes before all that was added so far.
    if (!line.empty()) native_.insert(native.isDefault() ? native_.begin() : native_.end(), line);
}

Strings Options::arguments() const {
    Strings all;
    for (const Strings& option : options_) all.insert(all.end(), option.begin(), option.end());
    return all;
}

// The service's own come last: a resource has a short name too, and the later request for it wins.
std::string Options::directives() const {
    std::string text;
    for (const Strings& option : native_) text += "#$ " + join(option, " ") + "\n";
    for (const Strings& option : options_) text += "#$ " + join(option, " ") + "\n";
    return text;
}

std::string megabytes(Bytes size) {
    return fmt::format("{}M", size.in(kMiB));
}

bool isNodeProperty(std::string_view name) {
    return isCheckedName(name, kResourcePunctuation) && !isAmong(name, kQueueResources);
}

}  // namespace gridgate::gridengine
