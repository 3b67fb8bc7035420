#include "service/reservations/room_for_job.h"

#include <cmath>

#include "backends/translation.h"

namespace gridgate {
namespace {

// Some schedulers start a job only if it will end a minute before its reservation does.
constexpr Seconds kSlack = std::chrono::minutes(3);

// For a job that has no wall time.
constexpr Seconds kGuessedLength = std::chrono::hours(1);

std::set<std::string> hostsWithFeatures(const Launch& launch) {
    const Resources& resources = launch.request.resources;
    std::set<std::string> names;
    for (const HostInfo& host :
         launch.hosts && !resources.nodeProperties.empty() ? *launch.hosts : std::vector<HostInfo>()) {
        const auto isIt = [&](const std::string& name) { return shortHostName(name) == shortHostName(host.hostName); };
        const auto has = [&](const std::string& feature) { return isAmong(feature, host.features); };
        if (std::ranges::all_of(resources.nodeProperties, has) &&
            (resources.candidateHosts.empty() || std::ranges::any_of(resources.candidateHosts, isIt)))
            names.insert(host.hostName);
    }
    return names.empty() ? resources.candidateHosts : names;
}

// A scheduler that reserves no memory is asked for that share of a host's CPUs instead, so that two such jobs are not
// booked on a host that has memory for only one.
int64_t slotsForMemory(Bytes memory, const KnownHosts& hosts) {
    int64_t slots = 0;
    for (const HostInfo& host : hosts ? *hosts : std::vector<HostInfo>()) {
        if (host.totalMemory < memory) continue;
        const double share = static_cast<double>(memory.count) / static_cast<double>(host.totalMemory.value().count);
        slots =
            std::max<int64_t>(slots, std::llround(std::ceil(share * static_cast<double>(host.cpuCount.value_or(0)))));
    }
    return slots;
}

struct Backlog {
    int64_t jobs = 0;
    double cpuSeconds = 0;
};

Backlog backlogOf(const std::string& queue, const ListedJobs& listed, const JobTable& jobs) {
    Backlog backlog;
    const auto add = [&](const JobInfo& job, const std::string& id) {
        const bool isElsewhere = !queue.empty() && !job.queueName.empty() && !isAmong(queue, queuesIn(job.queueName));
        if (job.jobStatus != JobStatus::Pending || isElsewhere || !job.reservationId.empty()) return;
        const JobPtr own = id.empty() ? nullptr : jobs.find(id);
        const Demand demand =
            own && own->demand ? *own->demand : Demand{.cpus = job.askedCpus.value_or(1), .wallTime = job.askedTime};
        ++backlog.jobs;
        backlog.cpuSeconds +=
            static_cast<double>(demand.cpus) * static_cast<double>(demand.wallTime.value_or(kGuessedLength).count());
    };
    for (const auto& [id, job] : listed.ours) add(job, id);
    for (const OutsideJob& job : listed.others) {
        if (job.phase == Phase::Queued) add(job.info, "");
    }
    return backlog;
}

}  // namespace

ReservationRequest roomFor(const Launch& launch, const Capabilities& capabilities) {
    const JobRequest& job = launch.request;
    const Resources& resources = job.resources;
    ReservationRequest room;
    room.name = job.name;
    room.window = {.start = job.startTime, .duration = job.wallTime.value_or(kGuessedLength) + kSlack};
    room.slots = resources.totalCpus();
    room.queue = firstQueueIn(job.queue);
    room.hosts = hostsWithFeatures(launch);
    room.architecture = resources.architecture;
    room.operatingSystem = resources.operatingSystem;
    room.gpuModel = resources.gpuModel;

    std::optional<int64_t> hosts = resources.hostCount();
    const bool hasMemory = resources.memory || resources.memoryPerHost;
    const bool isOneTask = job.cpusEach() == room.slots && (room.slots > 1 || hasMemory);
    if (!hosts && (isOneTask || !capabilities.spansHosts)) hosts = 1;
    if (capabilities.spansHosts) room.hostCount = hosts;
    // Slots here and there would not keep each task's CPUs together.
    if (resources.exclusive.value_or(false) || (!hosts && job.cpusEach() > 1)) room.exclusive = true;
    if (resources.wantsGpus())
        room.gpus = resources.gpus.value_or(resources.gpusPerHost.value_or(1) * hosts.value_or(1));

    Bytes memory = resources.memoryPerHost.value_or(MinimumSize{}).least();
    if (resources.memory && hosts)
        memory = std::max(memory, Bytes{divideRoundingUp(resources.memory->least().count, *hosts)});
    if (memory.count > 0) room.memoryPerHost = MinimumSize{memory};
    const bool booksMemory = capabilities.reservations && capabilities.reservations->booksMemory;
    if (job.startTime && memory.count > 0 && hosts == 1 && !booksMemory)
        room.slots = std::max(room.slots.value(), slotsForMemory(memory, launch.hosts));
    return room;
}

void checkQueuesTimeLimit(const Launch& launch, const Snapshot& snapshot) {
    const Strings asked = launch.request.queue.empty() ? Strings{launch.firstQueue()} : queuesIn(launch.request.queue);
    const QueueInfo* longest = nullptr;
    for (const QueueInfo& queue : *snapshot.queues.value) {
        if (asked.front().empty() ? !queue.isDefault.value_or(false) : !isAmong(queue.queueName, asked)) continue;
        if (!queue.walltime || launch.request.wallTime <= queue.walltime) return;
        if (longest == nullptr || queue.walltime > longest->walltime) longest = &queue;
    }
    if (longest != nullptr)
        refuse("WallTime", "is more than the {} that queue {} allows", readable(longest->walltime.value()),
               longest->queueName);
}

StartEstimate estimateStart(const Launch& launch, const Capabilities& capabilities, const Planner& planner,
                            const JobTable& jobs, Time now) {
    const JobRequest& job = launch.request;
    if (const auto reservation = findReservation(planner.snapshot(), job.reservation, now))
        return {.start = std::max(now, reservation->startTime.value_or(now)), .reason = "it has a reservation"};
    if (std::ranges::all_of(*planner.snapshot().hosts.value, &HostInfo::isHidden))
        return {.reason = "the scheduler does not show its hosts"};

    checkQueuesTimeLimit(launch, planner.snapshot());
    const ReservationRequest room = roomFor(launch, capabilities);
    const ReservationFit fit = planner.fitOf(room);
    if (!fit.fitsIdleHosts())
        fail(ErrorKind::Unsupported, "the hosts that are up are too few or too small for the job");
    const Seconds length = room.window.duration.value();
    const Time from = std::max(now, job.startTime.value_or(now));
    const std::vector<Window> windows = planner.windows(room, length, {from, from + length + kFarthestSearch});
    const bool hasRoomAtOnce = !windows.empty() && windows.front().start < from + std::chrono::minutes(1);
    if (job.startTime && !hasRoomAtOnce)
        fail(ErrorKind::ReservationRefused, "there is no room at {}", formatTime(from));
    if (job.startTime) return {.start = from, .reason = "there is room at its start time"};

    const Backlog backlog = backlogOf(launch.firstQueue(), *planner.snapshot().jobs.value, jobs);
    if (hasRoomAtOnce) return {now, backlog.jobs, "there is room for it now"};
    const std::string ahead =
        backlog.jobs == 0 ? "" : fmt::format(", with {} waiting ahead of it", counted(backlog.jobs, "job"));
    if (windows.empty())
        return {std::nullopt, backlog.jobs, "jobs without a time limit have the room that it needs" + ahead};
    double cpus = 0;
    for (const HostInfo* host : fit.hosts()) cpus += static_cast<double>(host->cpuCount.value_or(0));
    const Seconds delay(
        std::llround(std::min(backlog.cpuSeconds / cpus, static_cast<double>(kLongestDuration.count()))));
    return {windows.front().start + delay, backlog.jobs,
            fmt::format("there is room in {} at the latest{}", readable(windows.front().start - now), ahead)};
}

}  // namespace gridgate
