#include "backends/loadleveler/reservation_command.h"

#include "backends/loadleveler/keywords.h"
#include "backends/loadleveler/requirements.h"
#include "backends/site_rules.h"
#include "model/error.h"

namespace gridgate::loadleveler {
namespace {

std::optional<int64_t> cpusOfSmallest(const KnownHosts& hosts) {
    std::optional<int64_t> fewest;
    if (!hosts) return fewest;
    for (const HostInfo& host : *hosts) {
        if (host.state == HostState::up && host.cpuCount > 0)
            fewest = std::min(fewest.value_or(*host.cpuCount), *host.cpuCount);
    }
    return fewest;
}

int64_t nodesFor(const ReservationOrder& order, const LoadLevelerSettings& settings) {
    if (!order.slots) return std::ssize(order.request.hosts);
    const std::optional<int64_t> cpus = settings.cpusPerNode ? settings.cpusPerNode : cpusOfSmallest(order.hosts);
    if (!cpus) {
        refuse("ReservedSlotsCount",
               "needs the size of a node, since LoadLeveler reserves whole nodes; set "
               "loadleveler.cpus_per_node, or give translate --cpus-per-node");
    }
    return divideRoundingUp(*order.slots, *cpus);
}

// llmkres really submits this job, so it is held, and does nothing if it is ever run.
std::string needsFile(const ReservationOrder& order, int64_t nodes, const Settings& settings) {
    const ReservationRequest& request = order.request;
    Resources machines;
    machines.candidateHosts = request.hosts;
    machines.memoryPerHost = request.memoryPerHost;
    machines.architecture = request.architecture;
    machines.operatingSystem = request.operatingSystem;

    Keywords keywords;
    keywords.add("job_name", "gridgate_reservation");
    keywords.add("step_name", std::string(kNeedsPrefix) + order.tag);
    keywords.addName("class", request.queue.empty() ? defaultQueue(settings) : request.queue,
                     request.queue.empty() ? "default_queue" : "Queue");
    keywords.add("job_type", "parallel");
    keywords.add("node", std::to_string(nodes));
    keywords.add("tasks_per_node", "1");
    keywords.add("requirements", requirementsOf(machines, settings.loadLeveler), "Resources");
    if (const auto& swap = request.swapPerHost) {
        keywords.add("resources", fmt::format("ConsumableVirtualMemory({} mb)", swap->least().in(kMiB)));
    }
    keywords.add("wall_clock_limit", "00:01:00");
    keywords.add("hold", "user");
    keywords.add("initialdir", "/");
    keywords.add("output", "/dev/null");
    keywords.add("error", "/dev/null");
    keywords.add("shell", "/bin/sh");
    keywords.add("restart", "no");
    keywords.add("notification", "never");
    return "#!/bin/sh\n" + keywords.text() + "exit 0\n";
}

void addList(Strings& arguments, const char* flag, const std::set<std::string>& names) {
    if (!names.empty()) arguments.emplace_back(flag);
    arguments.insert(arguments.end(), names.begin(), names.end());
}

bool choosesMachines(const ReservationOrder& order) {
    const ReservationRequest& request = order.request;
    return request.memoryPerHost || request.swapPerHost || !request.architecture.empty() ||
           !request.operatingSystem.empty() || (order.slots && (!request.hosts.empty() || !request.queue.empty()));
}

// The operator owns the reservation, so the caller must be on the list.
std::set<std::string> usersOf(const ReservationOrder& order) {
    std::set<std::string> users = order.request.users;
    users.insert(order.account.name);
    return users;
}

std::string minutesOf(const Interval& window) {
    return std::to_string(std::chrono::ceil<std::chrono::minutes>(window.length()).count());
}

}  // namespace

ReservationCommand reservationCommand(const ReservationOrder& order, const Settings& settings, const Zone& zone,
                                      const std::string& needsPath) {
    const ReservationRequest& request = order.request;
    ReservationCommand command;
    command.inUtc = zone.isAmbiguous(order.window.start);
    const Zone clock = command.inUtc ? Zone("UTC") : zone;
    Strings& arguments = command.arguments;
    arguments = {"llmkres",
                 "-t",
                 clock.format("%m/%d/%Y", order.window.start),
                 clock.format("%H:%M", order.window.start),
                 "-d",
                 minutesOf(order.window)};

    const int64_t nodes = nodesFor(order, settings.loadLeveler);
    if (choosesMachines(order)) {
        command.needsFile = needsFile(order, nodes, settings);
        arguments.insert(arguments.end(), {"-f", needsPath});
    } else if (order.slots) {
        arguments.insert(arguments.end(), {"-n", std::to_string(nodes)});
    } else {
        addList(arguments, "-h", request.hosts);
    }
    if (!request.exclusive.value_or(true)) arguments.emplace_back("-s");
    addList(arguments, "-U", usersOf(order));
    addList(arguments, "-G", request.groups);
    return command;
}

ChangeCommand changeCommand(const Alteration& alteration, const Settings& settings, const Zone& zone) {
    const ReservationOrder& order = alteration.order;
    const Zone clock = zone.isAmbiguous(order.window.start) ? Zone("UTC") : zone;
    Strings command = {"llchres", "-R", alteration.present.reservationName};
    if (alteration.movesStart()) {
        command.insert(command.end(),
                       {"-t", clock.format("%m/%d/%Y", order.window.start), clock.format("%H:%M", order.window.start)});
    }
    if (alteration.movesStart() || alteration.movesEnd())
        command.insert(command.end(), {"-d", minutesOf(order.window)});
    if (alteration.resizes && choosesMachines(order))
        refuse("Slots", "cannot be changed on LoadLeveler if the reservation says what its hosts must be like");
    if (alteration.resizes)
        command.insert(command.end(), {"-n", std::to_string(nodesFor(order, settings.loadLeveler))});
    if (alteration.changesUsers) addList(command, "-U", usersOf(order));
    return {command, clock.name()};
}

}  // namespace gridgate::loadleveler
