#include "backends/loadleveler/cluster_parser.h"

#include <cmath>
#include <unordered_map>

#include "backends/command/equipment.h"
#include "backends/loadleveler/labelled.h"
#include "backends/loadleveler/platform_names.h"
#include "backends/loadleveler/requirements.h"
#include "backends/loadleveler/states.h"

namespace gridgate::loadleveler {
namespace {

// A machine that is down shows "?" or nothing.
std::string nameOr(const PlatformNames& names, std::string_view spelling, const char* fallback) {
    return madeOf(spelling, "._-") ? names.jsdlName(spelling) : fallback;
}

std::unordered_map<std::string, HostInfo*> byShortName(std::vector<HostInfo>& hosts) {
    std::unordered_map<std::string, HostInfo*> index;
    for (HostInfo& host : hosts) index[shortHostName(host.hostName)] = &host;
    return index;
}

// "0-3 8" is five CPUs.
std::optional<double> countOfIds(std::string_view ids) {
    double count = 0;
    for (const std::string& word : words(ids)) {
        const std::vector<std::string_view> ends = split(word, "-");
        const auto first = parseNumber<uint32_t>(ends.front());
        const auto last = parseNumber<uint32_t>(ends.back());
        if (!first || !last || *last < *first) return std::nullopt;
        count += static_cast<double>(*last - *first) + 1;
    }
    return count;
}

// Takes "Name(free,total)" or "Name<free ids><all ids>" from the front of the text.
std::optional<ResourceUse> takeConsumable(std::string_view& text) {
    const size_t open = text.find_first_of("(<");
    if (open == std::string_view::npos) return std::nullopt;
    const bool byIds = text[open] == '<';
    const size_t middle = text.find(byIds ? '<' : ',', open + 1);
    const size_t close = text.find(byIds ? '>' : ')', middle);
    if (close == std::string_view::npos) return std::nullopt;

    std::string name(trim(text.substr(0, open)));
    std::erase_if(name, [](char c) { return c == '*' || c == '+' || c == ' '; });
    const auto amount = [&](std::string_view part) -> std::optional<double> {
        if (byIds) return countOfIds(part.substr(0, part.find('>')));
        const std::optional<Bytes> size = sizeIn(part, name.ends_with("Memory") ? kMiB : 1);
        return size ? std::optional(static_cast<double>(size->count)) : std::nullopt;
    };
    const std::optional<double> free = amount(text.substr(open + 1, middle - open - 1));
    const std::optional<double> total = amount(text.substr(middle + 1, close - middle - 1));
    text.remove_prefix(close + 1);
    return ResourceUse{name, total, free && total ? std::optional(std::max(*total - *free, 0.0)) : std::nullopt};
}

void addConsumable(const ResourceUse& use, HostInfo& host) {
    host.additionalResources.push_back(use);
    if (countsGpus(use.name)) host.gpus = gpusCountedAs(use.total, use.used);
    if (!use.used || (use.name != "ConsumableCpus" && use.name != "ConsumableMemory")) return;
    if (use.name == "ConsumableCpus" && *use.used <= UINT32_MAX) host.usedCpuCount = std::llround(*use.used);
    if (use.name == "ConsumableMemory") {
        host.reservedMemory = Bytes{std::llround(*use.used)};
        // A site may offer less of it than the machine has, or more.
        host.unreservedMemory = Bytes{std::llround(*use.total - *use.used)};
    }
    if (host.state == HostState::up && use.used >= use.total) host.occupancy = Occupancy::full;
}

// The names may follow a count, and stand on one line or several.
Strings namesUnder(const Labelled& record, std::string_view label) {
    std::string all = join(record.lines(label), " ");
    std::ranges::replace(all, ',', ' ');
    Strings names = words(all);
    if (!names.empty() && parseNumber(names.front())) names.erase(names.begin());
    return names;
}

Strings wordsUnder(const Labelled& record, std::string_view label) {
    return words(join(record.lines(label), " "));
}

// LoadLeveler's groups are not Unix groups, and this listing does not tell their members. So a class that includes a
// group may admit anyone. A user who has limits of their own in the class, under "User NAME", is taken to be admitted.
std::vector<AccessList> accessListsOf(const Labelled& record) {
    const Strings included = wordsUnder(record, "Include_Users");
    const Strings excluded = wordsUnder(record, "Exclude_Users");
    if (included.empty() == excluded.empty()) return {};  // a class is not meant to have both
    if (included.empty()) return {{.deniedUsers = excluded}};
    if (!wordsUnder(record, "Include_Groups").empty()) return {};
    AccessList access{.allowedUsers = included};
    for (const std::string& user : record.labelsAfter("User ")) {
        if (user != "default" && !isAmong(user, included)) access.allowedUsers.push_back(user);
    }
    return {access};
}

std::set<std::string> reservationIdsIn(std::string_view text) {
    std::set<std::string> ids;
    for (std::string word : words(text)) {
        std::erase(word, '"');
        word.erase(word.find_last_not_of(".,:") + 1);
        const std::vector<std::string_view> parts = split(word, ".");
        if (madeOf(word, "._-") && parts.size() >= 3 && parts.back() == "r" && parseNumber(parts[parts.size() - 2]))
            ids.insert(word);
    }
    return ids;
}

// The wording is not known, so any such line of llqres's own will do.
bool saysThereAreNone(std::string_view line) {
    const std::string lower = lowerCase(line);
    return contains(lower, "llqres:") && contains(lower, " no ") && contains(lower, "reservation");
}

}  // namespace

const Strings& machineCodes() {
    static const Strings codes = {"%n", "%a", "%o", "%sts", "%cpu", "%r", "%l", "%m", "%v", "%d"};
    return codes;
}

Parsed<HostInfo> parseMachines(std::string_view text, const LoadLevelerSettings& settings) {
    const PlatformNames architectures = PlatformNames::architectures(settings);
    const PlatformNames operatingSystems = PlatformNames::operatingSystems(settings);
    Parsed<HostInfo> parsed;
    for (const std::string_view line : split(text, "\n")) {
        const std::vector<std::string_view> fields = split(line, "!");
        if (fields.size() < machineCodes().size() || !madeOf(fields[0], "._-")) {
            if (fields.size() > 2 && madeOf(fields[0], "._-")) parsed.unreadable.emplace_back(line);
            continue;
        }
        const auto field = [&](std::string_view code) {
            return trim(fields[std::ranges::find(machineCodes(), code) - machineCodes().begin()]);
        };
        HostInfo& host = parsed.records.emplace_back();
        host.hostName = field("%n");
        host.cpuArch = nameOr(architectures, field("%a"), "powerpc");
        host.osName = nameOr(operatingSystems, field("%o"), "linux");
        applyMachineState(field("%sts"), host);
        host.cpuCount = parseNumber<uint32_t>(field("%cpu"));
        host.usedCpuCount =
            parseNumber<uint32_t>(field("%r"));  // running jobs: an estimate, until there are consumables
        host.totalMemory = sizeIn(field("%m"), kMiB);
        host.freeSwap = sizeIn(field("%v"), kKiB);
        host.freeFilesystem = sizeIn(field("%d"), kKiB);
        if (const std::optional<double> load = parseNumber<double>(field("%l")); load >= 0 && std::isfinite(*load)) {
            host.queueLength1M = load;
            if (host.cpuCount > 0) host.cpuUtilization = std::min(1.0, *load / static_cast<double>(*host.cpuCount));
        }
    }
    return parsed;
}

void addConsumables(std::string_view text, std::vector<HostInfo>& hosts) {
    const auto index = byShortName(hosts);
    for (std::string_view line : split(text, "\n")) {
        const size_t nameEnd = std::min(line.find_first_of(" \t#"), line.size());
        const auto found = index.find(shortHostName(line.substr(0, nameEnd)));
        if (found == index.end()) continue;
        line.remove_prefix(std::min(line.find_first_not_of(" \t#", nameEnd), line.size()));
        while (const std::optional<ResourceUse> use = takeConsumable(line)) addConsumable(*use, *found->second);
    }
}

void addMachineDetails(std::string_view text, std::vector<HostInfo>& hosts) {
    const auto index = byShortName(hosts);
    for (const Labelled& record : Labelled::parse(text, "Name", '=')) {
        const auto found = index.find(shortHostName(record.text("Name")));
        if (found == index.end()) continue;
        found->second->freeMemory = sizeIn(record.text("FreeRealMemory"), kMiB);
        found->second->features = featuresAmong(wordsUnder(record, "Feature"), isNodeProperty);
        for (const std::string& entry : words(record.text("ConfiguredClasses"))) {
            found->second->queues.push_back(entry.substr(0, entry.find('(')));
        }
    }
}

Parsed<QueueInfo> parseClasses(std::string_view text, const LoadLevelerSettings& settings) {
    Parsed<QueueInfo> parsed;
    for (const Labelled& record : Labelled::parse(text, "Name")) {
        QueueInfo& queue = parsed.records.emplace_back();
        queue.queueName = record.text("Name");
        queue.queuePriority = parseNumber(record.text("Priority"));
        queue.queueEnabled = true;
        queue.maxJobs = record.count("Maximum_slots");
        if (const auto jobs = record.count("Maxjobs")) queue.maxJobs = std::min(queue.maxJobs.value_or(*jobs), *jobs);
        queue.walltime = record.limit("Wall_clock_limit");
        queue.isDefault = equalIgnoringCase(queue.queueName, settings.defaultClass);
        queue.accessLists = accessListsOf(record);
        for (const char* label : {"Class_comment", "Free_slots"}) {
            if (!record.text(label).empty()) queue.additionalInfo.push_back({label, record.text(label)});
        }
    }
    return parsed;
}

std::optional<std::string> parseNewReservation(std::string_view text) {
    std::set<std::string> ids;
    for (const std::string_view line : split(text, "\n")) {
        if (contains(lowerCase(line), "success")) ids.merge(reservationIdsIn(line));
    }
    if (ids.empty()) ids = reservationIdsIn(text);
    return ids.size() == 1 ? std::optional(*ids.begin()) : std::nullopt;
}

Parsed<SchedulerReservation> parseReservations(std::string_view text, const Zone& zone) {
    Parsed<SchedulerReservation> parsed{.saysEmpty = std::ranges::any_of(split(text, "\n"), saysThereAreNone)};
    for (const Labelled& record : Labelled::parse(text, "ID")) {
        ReservationInfo info;
        info.reservationName = record.text("ID");
        if (!reservationIdsIn(info.reservationName).contains(info.reservationName)) {
            parsed.unreadable.push_back(info.reservationName);
            continue;
        }
        info.owner = record.text("Owner");
        info.startTime = record.time("Start Time", zone);
        info.endTime = record.time("Expected End Time", zone);
        info.state = reservationState(record.text("Status"));
        info.users = namesUnder(record, "Users");
        info.groups = namesUnder(record, "Groups");
        for (const std::string& node : namesUnder(record, "Nodes")) info.resources.push_back({node});
        parsed.records.push_back({info});
    }
    return parsed;
}

}  // namespace gridgate::loadleveler
