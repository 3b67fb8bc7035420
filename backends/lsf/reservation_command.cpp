#include "backends/lsf/reservation_command.h"

#include "backends/command/directives.h"
#include "backends/lsf/requirements.h"
#include "model/error.h"

namespace gridgate::lsf {
namespace {

std::string reservationTime(Time time, const Zone& zone, std::string_view element) {
    if (zone.isAmbiguous(time)) {
        refuse(element, "comes to {}, which the clocks of {} show twice, and LSF takes no zone; choose another time",
               formatTime(time), zone.name());
    }
    return zone.format("%Y:%m:%d:%H:%M", time);
}

// The operator makes the reservation, so the caller must be among those who may use it.
std::string usersAndGroups(const ReservationOrder& order) {
    std::set<std::string> names = {order.account.name};
    const auto add = [&](const std::set<std::string>& more, std::string_view element) {
        for (const std::string& name : more) {
            if (name == "all") refuse(element, "is \"all\", which LSF would take for everyone");
            names.insert(checkedName(name, element, "._-@$"));
        }
    };
    add(order.request.users, "UserName");
    add(order.request.groups, "GroupName");
    return join({names.begin(), names.end()}, " ");
}

// Enough for the slots, even if LSF picks the smallest hosts that suit.
std::string wholeHostsFor(const ReservationOrder& order) {
    const ReservationRequest& request = order.request;
    if (!order.slots) return std::to_string(request.hosts.size());
    if (!order.hosts) return "ENOUGH_HOSTS";  // only in a dry run
    const Strings unsuitable =
        unsuitableHosts(*order.hosts, request.hosts, request.architecture, request.operatingSystem);
    std::vector<int64_t> sizes;
    for (const HostInfo& host : *order.hosts) {
        const bool tooSmall = (request.memoryPerHost && host.totalMemory < request.memoryPerHost->least()) ||
                              (request.swapPerHost && host.totalSwap < request.swapPerHost->least());
        if (host.cpuCount > 0 && !tooSmall && !std::ranges::binary_search(unsuitable, host.hostName))
            sizes.push_back(*host.cpuCount);
    }
    std::ranges::sort(sizes);
    size_t count = 0;
    int64_t slots = 0;
    while (slots < *order.slots && count < sizes.size()) slots += sizes[count++];
    return std::to_string(slots < *order.slots ? count + 1 : count);  // one too many, so that LSF refuses
}

}  // namespace

Strings reservationCommand(const ReservationOrder& order, const LsfSettings& settings, const Zone& zone) {
    const ReservationRequest& request = order.request;
    Strings command = {"brsvadd", "-N", std::string(kReservationPrefix) + order.tag, "-u", usersAndGroups(order)};
    if (!order.slots || request.exclusive.value_or(false)) {
        command.insert(command.end(), {"-unit", "host", "-n", wholeHostsFor(order)});
    } else {
        command.insert(command.end(), {"-n", std::to_string(*order.slots)});
    }
    if (!request.hosts.empty()) command.insert(command.end(), {"-m", hostList(request.hosts)});
    const Time end = std::max(order.window.end, order.window.start + kReservationPeriod);
    command.insert(command.end(), {"-R", requirementsOf(request, order.hosts, settings), "-b",
                                   reservationTime(order.window.start, zone, "StartTime"), "-e",
                                   reservationTime(end, zone, "EndTime")});
    return command;
}

// brsvmod cannot change the size together with anything else. The size comes last, so that a refusal of the new time
// cannot cost it slots.
std::vector<ChangeCommand> changeCommands(const Alteration& alteration, const LsfSettings& settings, const Zone& zone) {
    const ReservationOrder& order = alteration.order;
    Strings terms = {"brsvmod"};
    if (alteration.changesUsers) terms.insert(terms.end(), {"-u", usersAndGroups(order)});
    if (alteration.movesStart())
        terms.insert(terms.end(), {"-b", reservationTime(order.window.start, zone, "StartTime")});
    if (alteration.movesStart() || alteration.movesEnd())
        terms.insert(terms.end(), {"-e", reservationTime(order.window.end, zone, "EndTime")});
    std::vector<ChangeCommand> commands;
    if (terms.size() > 1) commands.push_back({terms});

    const int64_t more = alteration.resizes ? order.slots.value() - alteration.present.totalSlots().value_or(0) : 0;
    if (more < 0) commands.push_back({{"brsvmod", "rmhost", "-n", std::to_string(-more)}});
    if (more > 0) {
        Strings adding = {"brsvmod", "addhost",
                          "-n",      std::to_string(more),
                          "-R",      requirementsOf(order.request, order.hosts, settings)};
        if (!order.request.hosts.empty()) adding.insert(adding.end(), {"-m", hostList(order.request.hosts)});
        commands.push_back({adding});
    }
    for (ChangeCommand& command : commands) command.arguments.push_back(alteration.present.reservationName);
    return commands;
}

}  // namespace gridgate::lsf
