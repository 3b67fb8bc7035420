#include "backends/gridengine/reservation_command.h"

#include "backends/command/directives.h"
#include "backends/gridengine/formats.h"
#include "backends/gridengine/options.h"
#include "backends/gridengine/platform_names.h"
#include "backends/site_rules.h"

namespace gridgate::gridengine {
namespace {

// Grid Engine reserves slots, so whole hosts are all of theirs. Without a host list, that is an open range.
std::string slotsFor(const ReservationOrder& order) {
    if (order.slots) return std::to_string(*order.slots);
    if (!order.hosts) return fmt::format("{}-", order.request.hosts.size());
    int64_t slots = 0;
    for (const std::string& name : order.request.hosts) {
        const auto host = std::ranges::find_if(
            *order.hosts, [&](const HostInfo& each) { return shortHostName(each.hostName) == shortHostName(name); });
        if (host == order.hosts->end() || !host->cpuCount) {
            refuse("CandidateHosts", "names {}, which is not a host of this cluster", excerpt(name));
        }
        slots += *host->cpuCount;
    }
    return std::to_string(slots);
}

// A job in a reservation can have only those consumables that the reservation has asked for.
void addGpus(Options& options, const ReservationOrder& order, const GridEngineSettings& settings) {
    const ReservationRequest& request = order.request;
    if (!request.gpus) return;
    if (settings.gpuResource.empty())
        refuse("Gpus", "is not offered by this site (gridengine.gpu_resource); remove it");
    const int64_t hosts = std::ssize(request.hosts);
    const int64_t shares = settings.gpusPer == MemoryScope::slot ? parseNumber(slotsFor(order)).value_or(1) : hosts;
    if (settings.gpusPer == MemoryScope::slot && *request.gpus % shares != 0) {
        refuse("Gpus", "must be a multiple of the {} slots of its hosts, since this site counts GPUs for each slot",
               shares);
    }
    if (settings.gpusPer == MemoryScope::job && hosts > 1)
        refuse("Gpus", "must fit on one host, since this site gives GPUs only on the first (gridengine.gpus_per)");
    options.addResource(settings.gpuResource, std::to_string(divideRoundingUp(*request.gpus, shares)), "Gpus");
}

}  // namespace

ReservationCommand reservationCommand(const ReservationOrder& order, const Settings& settings, const Zone& zone) {
    const ReservationRequest& request = order.request;
    const GridEngineSettings& own = settings.gridEngine;
    const bool inUtc = zone.isAmbiguous(order.window.start) || zone.isAmbiguous(order.window.end);
    const Zone clock = inUtc ? Zone("UTC") : zone;

    Options options;
    options.add({"qrsub"});
    options.add({"-a", clock.format(kTimeArgument, order.window.start)});
    options.add({"-e", clock.format(kTimeArgument, order.window.end)});
    options.add({"-N", std::string(kTagPrefix) + order.tag});
    options.addName("-A", request.project, "Project");
    // A job that names no queue is sent to the default one, and could not use slots in another.
    options.addPlaces(request.queue.empty() ? defaultQueue(settings) : request.queue, request.hosts);
    if (const std::string slots = slotsFor(order); slots != "1") {
        if (own.parallelEnvironment.empty()) {
            refuse("ReservedSlotsCount", "is above 1, but this site has no parallel environment");
        }
        options.add({"-pe", checkedName(own.parallelEnvironment, "parallel_environment", "._-+*"), slots});
    }
    if (const auto& memory = request.memoryPerHost) {
        options.addResource("mem_total", megabytes(memory->least()), "IndividualPhysicalMemory");
    }
    if (const auto& swap = request.swapPerHost) {
        options.addResource("swap_total", megabytes(swap->least()), "IndividualSwapMemory");
    }
    options.addResource("arch", archExpression(request.architecture, request.operatingSystem), "CPUArchitecture");
    if (request.exclusive.value_or(false)) options.addResource(own.exclusiveResource, "true", "ExclusiveExecution");
    addGpus(options, order, own);

    // The operator owns the reservation, so the caller must be on the list.
    Strings users = {order.account.name};
    for (const std::string& user : request.users) {
        if (user != order.account.name) users.push_back(checkedName(user, "UserName", "._-"));
    }
    options.add({"-u", join(users, ",")});
    return {options.arguments(), inUtc};
}

}  // namespace gridgate::gridengine
