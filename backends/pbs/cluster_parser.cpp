#include "backends/pbs/cluster_parser.h"

#include "backends/pbs/ids.h"
#include "backends/pbs/reservation_command.h"
#include "backends/pbs/states.h"

namespace gridgate::pbs {
namespace {

constexpr std::string_view kQueueDetails[] = {"queue_type",
                                              "enabled",
                                              "started",
                                              "route_destinations",
                                              "from_route_only",
                                              "resources_max.ncpus",
                                              "resources_max.mem",
                                              "resources_max.nodect",
                                              "resources_default.walltime",
                                              "max_run",
                                              "max_queued",
                                              "acl_users",
                                              "acl_groups",
                                              "comment"};

bool isPlainName(std::string_view text) {
    return madeOf(text, "._-:");
}

// The newer attribute lists limits for all, and for each user or group: "[o:PBS_ALL=9],[u:ann=2]".
std::optional<int64_t> mostRunningIn(const Attributes& queue) {
    if (queue.has("max_running")) return queue.count("max_running");
    const std::string limits = queue.text("max_run");
    const std::vector<std::string_view> around = split(limits, "o:PBS_ALL=");
    return around.size() < 2 ? std::nullopt : countIn(split(around[1], "]").front());
}

// "(a:ncpus=2)+(b[0]:ncpus=1:mem=1kb+b[1]:ncpus=1)"
std::vector<HostSlots> slotsIn(std::string list, const HostsOfVnodes& hosts) {
    std::erase_if(list, [](char c) { return c == '(' || c == ')'; });
    std::map<std::string, int64_t> cpus;
    for (const std::string_view part : split(list, "+")) {
        const std::vector<std::string_view> terms = split(part, ":");
        if (terms.size() < 2) continue;
        const auto known = hosts.find(std::string(terms.front()));
        int64_t& sum = cpus[known != hosts.end() ? known->second : std::string(split(terms.front(), "[").front())];
        for (const std::string_view term : terms) {
            if (term.starts_with("ncpus=")) sum += countIn(split(term, "=").back()).value_or(0);
        }
    }
    std::vector<HostSlots> slots;
    slots.reserve(cpus.size());
    for (const auto& [host, count] : cpus) slots.push_back({host, count});
    return slots;
}

// An entry is "[+|-]name[@host]", where a minus shuts out.
Strings admittedIn(std::string_view list) {
    Strings names;
    for (const std::string& entry : itemsIn(list)) {
        const std::string name(split(std::string_view(entry).substr(entry.starts_with('+') ? 1 : 0), "@").front());
        if (!name.starts_with('-') && !isAmong(name, names)) names.push_back(name);
    }
    return names;
}

// PBS shuts out whomever no entry admits, unless a lone "+" makes admission the rule.
bool admitsTheUnlisted(const Strings& admitted) {
    return isAmong("", admitted);
}

// An entry for one host may or may not apply to this one, so such an entry counts only if it admits.
AccessList userAccessIn(std::string_view list) {
    const Strings admitted = admittedIn(list);
    if (contains(join(admitted, ","), "*")) return {};
    AccessList access;
    if (!admitsTheUnlisted(admitted)) access.allowedUsers = admitted;
    for (const std::string& entry : itemsIn(list)) {
        const std::string name = entry.substr(1);
        if (entry.starts_with('-') && madeOf(name, "._-$") && !isAmong(name, admitted))
            access.deniedUsers.push_back(name);
    }
    return access;
}

// A group that is shut out is left out, since its members may still be admitted through another group.
AccessList groupAccessIn(std::string_view list) {
    const Strings admitted = admittedIn(list);
    if (admitsTheUnlisted(admitted) || contains(join(admitted, ","), "*")) return {};
    return {.allowedGroups = admitted};
}

std::vector<AccessList> accessListsOf(const Attributes& queue) {
    std::vector<AccessList> lists;
    if (queue.flag("acl_user_enable") == true) lists.push_back(userAccessIn(queue.text("acl_users")));
    if (queue.flag("acl_group_enable") == true) lists.push_back(groupAccessIn(queue.text("acl_groups")));
    std::erase(lists, AccessList{});
    return lists;
}

}  // namespace

Product parseProduct(std::string_view output) {
    if (contains(output, "pbs_version")) return Product::Pbs;
    const auto isTorques = [](std::string_view line) { return lowerCase(line).starts_with("version: "); };
    return std::ranges::any_of(split(output, "\n"), isTorques) ? Product::Torque : Product::Other;
}

Parsed<Attributes> parseServerListing(std::string_view output) {
    return parseListing(output, {"Server: ", "    ", isPlainName});
}

Parsed<Attributes> parseQueueListing(std::string_view output) {
    return parseListing(output, {"Queue: ", "    ", isPlainName});
}

QueueInfo queueFrom(const Attributes& attributes, std::string_view defaultQueue) {
    QueueInfo queue;
    queue.queueName = attributes.name;
    queue.queuePriority = parseNumber<int32_t>(attributes.text("Priority"));
    queue.queueEnabled = attributes.flag("enabled").value_or(false) && attributes.flag("started").value_or(false);
    queue.maxJobs = mostRunningIn(attributes);
    queue.isDefault = attributes.name == defaultQueue;
    queue.walltime = attributes.duration("resources_max.walltime");
    queue.accessLists = accessListsOf(attributes);
    for (const std::string_view name : kQueueDetails) {
        if (attributes.has(name)) queue.additionalInfo.push_back({std::string(name), attributes.text(name)});
    }
    return queue;
}

std::optional<Decision> parseDecision(std::string_view output) {
    for (const std::string_view line : split(output, "\n")) {
        const Strings parts = words(line);
        if (parts.size() >= 2 && isReservationId(parts[0]))
            return Decision{parts[0], parts[1] == "CONFIRMED", parts[1] == "DENIED"};
    }
    return std::nullopt;
}

Parsed<Attributes> parseReservationListing(std::string_view output) {
    return parseListing(output, {"Resv ID: ", "", isReservationId});
}

std::optional<SchedulerReservation> reservationFrom(const Attributes& attributes, const HostsOfVnodes& hosts) {
    const std::optional<ReservationState> state = reservationState(attributes.text("reserve_state"));
    if (!state) return std::nullopt;
    SchedulerReservation reservation;
    ReservationInfo& info = reservation.info;
    info.reservationName = attributes.name;
    info.state = *state;
    info.startTime = attributes.time("reserve_start");
    info.endTime = attributes.time("reserve_end");
    const std::string owner = attributes.text("Reserve_Owner");
    info.owner = owner.substr(0, owner.find('@'));
    info.resources = slotsIn(attributes.text("resv_nodes"), hosts);
    info.users = admittedIn(attributes.text("Authorized_Users"));
    info.groups = admittedIn(attributes.text("Authorized_Groups"));
    const std::string name = attributes.text("Reserve_Name");
    if (name.starts_with(kReservationPrefix)) {
        reservation.tag = name.substr(kReservationPrefix.size());
    } else if (name != "NULL") {
        info.label = name;
    }
    return reservation;
}

}  // namespace gridgate::pbs
