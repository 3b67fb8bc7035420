#include "backends/slurm/reservation_command.h"

#include "backends/command/directives.h"
#include "backends/site_rules.h"
#include "model/error.h"

namespace gridgate::slurm {
namespace {

// Slurm takes no zone, and in UTC no time occurs twice.
std::string clockTime(Time time) {
    const std::string text = formatTime(time);
    return text.substr(0, text.size() - 1);
}

std::string commaList(const std::set<std::string>& names) {
    return join({names.begin(), names.end()}, ",");
}

// The operator makes the reservation, so the caller must be among those who may use it.
std::string accessOf(const ReservationOrder& order) {
    const ReservationRequest& request = order.request;
    std::set<std::string> users = request.users;
    users.insert(order.account.name);
    if (request.groups.empty()) return "Users=" + commaList(users);
    const auto isListed = [&](const std::string& group) { return request.groups.contains(group); };
    if (users.size() > 1 || std::ranges::none_of(order.account.groups, isListed)) {
        refuse("GroupName", "must include a group of yours and come without UserName, as Slurm takes groups or users");
    }
    return "Groups=" + commaList(request.groups);
}

std::vector<const HostInfo*> suitableHosts(const ReservationOrder& order) {
    const ReservationRequest& request = order.request;
    const Strings unsuitable =
        unsuitableHosts(*order.hosts, request.hosts, request.architecture, request.operatingSystem);
    std::vector<const HostInfo*> suitable;
    for (const HostInfo& host : *order.hosts) {
        const bool tooSmall = request.memoryPerHost && host.totalMemory < request.memoryPerHost->least();
        const bool isElsewhere = !request.queue.empty() && !isAmong(request.queue, host.queues);
        if (!tooSmall && !isElsewhere && !host.isHidden && !std::ranges::binary_search(unsuitable, host.hostName))
            suitable.push_back(&host);
    }
    if (suitable.empty() && request.memoryPerHost)
        refuse("IndividualPhysicalMemory", "is more than any suitable host has");
    return suitable;
}

Strings allCandidates(const ReservationOrder& order) {
    if (!order.hosts) return {"Nodes=" + commaList(order.request.hosts)};
    std::map<std::string, std::string> suitable;
    for (const HostInfo* host : suitableHosts(order)) suitable[shortHostName(host->hostName)] = host->hostName;
    std::set<std::string> names;
    for (const std::string& name : order.request.hosts) {
        const auto found = suitable.find(shortHostName(name));
        if (found == suitable.end())
            refuse("CandidateHosts", "has {}, which is unknown or does not suit the rest of the request", name);
        names.insert(found->second);
    }
    return {"Nodes=" + commaList(names)};
}

Strings chosenHosts(const ReservationOrder& order, const Settings& settings, const std::set<std::string>& busy) {
    if (!order.hosts) return {"Nodes=SUITABLE_HOSTS"};  // only in a dry run
    std::vector<const HostInfo*> hosts = suitableHosts(order);
    const std::string partition = defaultQueue(settings);
    std::ranges::stable_sort(hosts, {}, [&](const HostInfo* host) {
        return std::tuple(host->state != HostState::up, busy.contains(host->hostName),
                          !isAmong(partition, host->queues));
    });
    Strings names;
    int64_t cpus = 0;
    for (const HostInfo* host : hosts) {
        if (cpus >= order.slots) break;
        names.push_back(host->hostName);
        cpus += host->cpuCount.value_or(0);
    }
    // If these are too few, reading the reservation back shows it. Versions differ on parts of several named nodes.
    Strings arguments = {"Nodes=" + join(names, ",")};
    if (names.size() == 1 && cpus > order.slots && !order.request.exclusive.value_or(false))
        arguments.push_back(fmt::format("TRES=cpu={}", *order.slots));
    return arguments;
}

Strings sizeOf(const ReservationOrder& order, const Settings& settings, const std::set<std::string>& busy) {
    if (!order.slots) return allCandidates(order);
    if (needsChosenHosts(order)) return chosenHosts(order, settings, busy);
    Strings arguments = {fmt::format("TRES=cpu={}", *order.slots)};
    const std::string partition = order.request.queue.empty() ? defaultQueue(settings) : order.request.queue;
    if (!partition.empty()) arguments.push_back("PartitionName=" + checkedName(partition, "Queue"));
    return arguments;
}

}  // namespace

bool needsChosenHosts(const ReservationOrder& order) {
    const ReservationRequest& request = order.request;
    return !request.hosts.empty() || request.memoryPerHost || !request.architecture.empty() ||
           !request.operatingSystem.empty() || request.exclusive.value_or(false);
}

Strings reservationCommand(const ReservationOrder& order, const Settings& settings, const std::set<std::string>& busy) {
    // Duration would be in whole minutes.
    Strings command = {"scontrol",
                       "create",
                       "reservation",
                       fmt::format("ReservationName={}{}", kReservationPrefix, order.tag),
                       "StartTime=" + clockTime(order.window.start),
                       "EndTime=" + clockTime(order.window.end),
                       accessOf(order)};
    for (std::string& argument : sizeOf(order, settings, busy)) command.push_back(std::move(argument));
    return command;
}

ChangeCommand changeCommand(const Alteration& alteration) {
    if (alteration.resizes) refuse("Slots", "cannot be changed on Slurm while the reservation has jobs; make another");
    const ReservationOrder& order = alteration.order;
    Strings command = {"scontrol", "update", "ReservationName=" + alteration.present.reservationName};
    if (alteration.movesStart()) command.push_back("StartTime=" + clockTime(order.window.start));
    if (alteration.movesStart() || alteration.movesEnd()) command.push_back("EndTime=" + clockTime(order.window.end));
    if (alteration.changesUsers) command.push_back(accessOf(order));
    return {command, "UTC"};
}

}  // namespace gridgate::slurm
