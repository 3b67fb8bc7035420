#include "backends/pbs/reservation_command.h"

#include "backends/command/directives.h"
#include "backends/pbs/chunks.h"
#include "model/error.h"
#include "model/zone.h"

namespace gridgate::pbs {
namespace {

// With the whole date, since a time alone may be taken for tomorrow's.
std::string dateTime(Time time) {
    static const Zone utc("UTC");
    return utc.format("%Y%m%d%H%M.%S", time);
}

HostChoice choiceOf(const ReservationOrder& order, const std::map<std::string, int64_t>& takenCpus) {
    const ReservationRequest& request = order.request;
    return {order.hosts,
            request.hosts,
            request.architecture,
            request.operatingSystem,
            request.memoryPerHost ? request.memoryPerHost->least() : Bytes{},
            takenCpus};
}

std::string wholeHosts(const ReservationOrder& order, const std::string& terms) {
    const std::vector<Room> rooms = roomsFor(choiceOf(order, {}));
    std::set<std::string> chunks;
    for (const std::string& name : order.request.hosts) {
        const auto room =
            std::ranges::find(rooms, shortHostName(name), [](const Room& each) { return shortHostName(each.host); });
        if (room == rooms.end() || room->cpus == 0)
            refuse("CandidateHosts", "has {}, which is unknown or does not suit the rest of the request",
                   excerpt(name));
        // The placeholder is seen only in a dry run.
        const std::string cpus = room->cpus ? std::to_string(*room->cpus) : "ALL_CPUS";
        const std::string gpus = order.request.gpus && room->gpus > 0 ? fmt::format(":ngpus={}", *room->gpus) : "";
        chunks.insert(fmt::format("1:ncpus={}{}{}:host={}", cpus, gpus, terms, room->host));
    }
    return join({chunks.begin(), chunks.end()}, "+");
}

std::optional<std::string> selectFor(const ReservationOrder& order, const PbsSettings& settings,
                                     const std::map<std::string, int64_t>& takenCpus) {
    const ReservationRequest& request = order.request;
    const std::string terms = platformTerms(request.architecture, request.operatingSystem, settings);
    if (!order.slots) return wholeHosts(order, terms);
    const Selection slots = {{*order.slots, 1, 0, terms}};
    if (!needsChosenHosts(order)) return selectText(slots);
    if (!order.hosts && request.hosts.empty()) return selectText(slots) + ":host=SUITABLE_HOSTS";
    const std::vector<Room> rooms = roomsFor(choiceOf(order, takenCpus));
    if (rooms.empty() && request.memoryPerHost)
        refuse("IndividualPhysicalMemory", "is more than any suitable host has");
    const std::optional<Selection> placed = pinned(slots, rooms, false);
    return placed ? std::optional(selectText(*placed)) : std::nullopt;
}

// The operator owns the reservation, so the caller must be on the list.
std::string usersOf(const ReservationOrder& order) {
    std::set<std::string> users = order.request.users;
    users.insert(order.account.name);
    for (const std::string& user : users) checkedName(user, "UserName", "._-$");
    return join({users.begin(), users.end()}, ",");
}

}  // namespace

bool needsChosenHosts(const ReservationOrder& order) {
    return !order.request.hosts.empty() || order.request.memoryPerHost;
}

// The server must give up before the command is killed, or nobody would learn what it decided.
Seconds timeToDecide(const Settings& settings) {
    const Milliseconds wait = std::min(settings.pbs.reservationWait, settings.commandTimeout / 2);
    return std::max(std::chrono::floor<Seconds>(wait), Seconds(1));
}

std::optional<Strings> reservationCommand(const ReservationOrder& order, const Settings& settings,
                                          const std::map<std::string, int64_t>& takenCpus) {
    const std::optional<std::string> select = selectFor(order, settings.pbs, takenCpus);
    if (!select) return std::nullopt;
    // With a negative time, the server itself deletes a request that is still undecided.
    return Strings{"pbs_rsub",
                   "-N",
                   std::string(kReservationPrefix) + order.tag,
                   "-R",
                   dateTime(order.window.start),
                   "-E",
                   dateTime(order.window.end),
                   "-l",
                   "select=" + *select,
                   "-l",
                   order.request.exclusive.value_or(false) ? "place=free:exclhost" : "place=free",
                   "-U",
                   usersOf(order),
                   "-I",
                   std::to_string(-timeToDecide(settings).count())};
}

ChangeCommand changeCommand(const Alteration& alteration, const Settings& settings) {
    const ReservationOrder& order = alteration.order;
    Strings command = {"pbs_ralter"};
    if (alteration.movesStart()) command.insert(command.end(), {"-R", dateTime(order.window.start)});
    if (alteration.movesStart() || alteration.movesEnd())
        command.insert(command.end(), {"-E", dateTime(order.window.end)});
    if (alteration.resizes && (order.slots > alteration.present.totalSlots() || needsChosenHosts(order)))
        refuse("Slots",
               "can only be lowered on PBS, and only if the reservation names no hosts or memory; make another");
    if (alteration.resizes)
        command.insert(command.end(), {"-l", "select=" + selectFor(order, settings.pbs, {}).value()});
    // The scheduler has no say in who may use it, so there would be no decision to wait for.
    if (command.size() > 1) command.insert(command.end(), {"-I", std::to_string(timeToDecide(settings).count())});
    if (alteration.changesUsers) command.insert(command.end(), {"-U", usersOf(order)});
    command.push_back(alteration.present.reservationName);
    return {command, "UTC"};
}

}  // namespace gridgate::pbs
