#include "service/health/cluster_view.h"

#include "backends/gpus.h"

namespace gridgate::health {
namespace {

constexpr int64_t kPlenty = 1'000'000;
constexpr Seconds kTimeToNoticeAnEnd(15);

}  // namespace

int64_t freeCpusOf(const HostInfo& host) {
    return host.cpuCount ? std::max<int64_t>(*host.cpuCount - host.usedCpuCount.value_or(0), 0) : kPlenty;
}

ClusterView::ClusterView(const Settings& settings, const Cluster& cluster, Time now)
    : settings(settings),
      capabilities(cluster.capabilities()),
      snapshot(cluster.snapshot()),
      areJobsStale(cluster.isStale(snapshot->jobs)),
      now(now),
      hosts_(hostsOf(settings, capabilities, *snapshot)),
      index_(hosts_),
      reservations_(allReservations(*snapshot, now)),
      knowsGpus_(!capabilities.gpus.mayHideGpus ||
                 std::ranges::any_of(hosts_, [](const HostInfo& each) { return !each.gpus.empty(); })) {
    const auto note = [&](const JobInfo& job) {
        const bool hasLongEnded = job.jobStatus == JobStatus::Done && job.endTime < now - kTimeToNoticeAnEnd;
        if (job.jobStatus != JobStatus::Pending && !hasLongEnded) busyAccounts_.insert(job.ownerName);
        if (job.jobStatus != JobStatus::Suspended) return;
        for (const std::string& name : job.executionHosts) ++suspended_[host(name)];
    };
    const ListedJobs& jobs = *snapshot->jobs.value;
    for (const auto& [id, job] : jobs.ours) note(job);
    for (const OutsideJob& job : jobs.others) note(job.info);
}

bool ClusterView::isIdle() const {
    const auto isInUse = [](const HostInfo& each) { return each.usedCpuCount > 0; };
    return busyAccounts_.empty() && !hosts_.empty() && std::ranges::none_of(hosts_, isInUse);
}

const QueueInfo* ClusterView::queue(const std::string& name) const {
    const std::vector<QueueInfo>& queues = *snapshot->queues.value;
    const auto found = std::ranges::find(queues, name, &QueueInfo::queueName);
    return found == queues.end() ? nullptr : &*found;
}

// A scheduler may give a name out again, and the list is in order of start.
const ReservationInfo* ClusterView::reservation(const std::string& name) const {
    const ReservationInfo* best = nullptr;
    for (const ReservationInfo& each : reservations_) {
        if (each.reservationName == name && (best == nullptr || isOver(best->state))) best = &each;
    }
    return best;
}

std::string ClusterView::otherQueue(const std::string& present,
                                    const std::function<bool(const QueueInfo&)>& suits) const {
    const Strings& offered = settings.queues;
    for (const QueueInfo& each : *snapshot->queues.value) {
        const bool isOpen = each.queueEnabled != false && (offered.empty() || isAmong(each.queueName, offered));
        if (isOpen && each.queueName != present && suits(each)) return each.queueName;
    }
    return "";
}

const Outlook& ClusterView::outlookFor(const Need& need) {
    const auto [entry, isNew] = outlooks_.try_emplace(need);
    if (!isNew) return entry->second;
    std::set<const HostInfo*> candidates;
    for (const std::string& name : need.candidates) candidates.insert(host(name));
    // Some schedulers' queues are not tied to hosts.
    const auto serves = [&](const HostInfo& each) { return isAmong(need.queue, each.queues); };
    const bool isTied = std::ranges::any_of(hosts_, serves);
    for (const HostInfo& each : hosts_) {
        if ((!isTied || serves(each)) && (candidates.empty() || candidates.contains(&each)))
            count(each, need, entry->second);
    }
    return entry->second;
}

// In order of time, and only those that leave fewer CPUs than any before them.
std::vector<Squeeze> ClusterView::squeezesOf(const Need& need, const Outlook& outlook) const {
    std::vector<Squeeze> squeezes;
    for (const ReservationInfo& next : reservations_) {
        if (isOver(next.state) || next.startTime <= now) continue;
        std::unordered_map<std::string, int64_t> reserved;
        for (const ReservationInfo& each : reservations_) {
            if (isOver(each.state) || each.startTime > next.startTime || each.endTime <= next.startTime) continue;
            for (const auto& [name, slots] : each.resources) reserved[name] += slots.value_or(kPlenty);
        }
        int64_t left = outlook.cpusFree;
        for (const auto& [name, slots] : reserved) {
            const auto free = outlook.freeByHost.find(host(name));
            if (free != outlook.freeByHost.end()) left -= free->second - slots < need.cpus ? free->second : slots;
        }
        if (squeezes.empty() || left < squeezes.back().cpusLeft) squeezes.push_back({&next, left});
    }
    return squeezes;
}

const ReservationInfo* ClusterView::reservationInTheWay(const Need& need, int64_t cpus) {
    if (outlookFor(need).cpusFree < cpus) return nullptr;
    Outlook& outlook = outlooks_.at(need);
    if (!outlook.squeezes) outlook.squeezes = squeezesOf(need, outlook);
    const auto first =
        std::ranges::find_if(*outlook.squeezes, [&](const Squeeze& each) { return each.cpusLeft < cpus; });
    return first == outlook.squeezes->end() ? nullptr : first->reservation;
}

void ClusterView::count(const HostInfo& host, const Need& need, Outlook& outlook) {
    const std::optional<int64_t> cpus = host.mostCpusForAJob ? host.mostCpusForAJob : host.cpuCount;
    const std::optional<Bytes> memory = host.mostMemoryForAJob ? host.mostMemoryForAJob : host.totalMemory;
    ++outlook.hosts;
    outlook.mostCpus = std::max(outlook.mostCpus, cpus.value_or(0));
    outlook.allCpus += host.cpuCount.value_or(0);
    outlook.mostMemory = std::max(outlook.mostMemory, memory.value_or(Bytes{}));
    outlook.allMemory.count += std::min(memory.value_or(Bytes{}).count, kGiB * kPlenty);
    outlook.hasOneClosedByUs = outlook.hasOneClosedByUs || snapshot->drainedHosts->contains(host.hostName);
    int64_t gpus = 0;
    int64_t freeGpus = 0;
    for (const GpuUse& use : host.gpus) {
        outlook.gpusByModel[use.model] += use.total.value_or(0);
        if (!mayBeOfModel(use, need.gpuModel, capabilities.gpus)) continue;
        gpus += use.total.value_or(0);
        freeGpus += std::max<int64_t>(use.total.value_or(0) - use.used.value_or(0), 0);
    }
    outlook.mostGpus = std::max(outlook.mostGpus, gpus);
    outlook.allGpus += gpus;
    if (knowsGpus_ && gpus < need.gpus) return;
    if (cpus.value_or(need.cpus) < need.cpus || memory.value_or(need.memory) < need.memory) return;

    if (isAmong(need.queue, host.pausedQueues) || isAmong(kEveryQueue, host.pausedQueues)) {
        ++outlook.paused;
        return;
    }
    if (host.state == HostState::down || host.state == HostState::offline) {
        ++outlook.offline;
        outlook.anOfflineHost = &host;
        return;
    }
    ++outlook.up;
    outlook.cpusUp += host.cpuCount.value_or(kPlenty);
    outlook.gpusUp += gpus;
    outlook.gpusFree += freeGpus;
    if (freeGpus >= need.gpus) outlook.gpusFreeForIt += freeGpus;
    outlook.suspendedJobs += suspended_[&host];
    const Bytes left = host.memoryLeft().value_or(Bytes{INT64_MAX});
    if (left >= need.memory && left.count > 0 && !whyBelowFloor(host, settings.health)) {
        if (host.occupancy != Occupancy::full && freeCpusOf(host) >= need.cpus)
            outlook.cpusFree += outlook.freeByHost[&host] = freeCpusOf(host);
        return;
    }
    ++outlook.shortOfMemory;
    const auto merit = [&](const HostInfo& each) {
        return std::pair(freeCpusOf(each) >= need.cpus, each.memoryLeft()->count);
    };
    if (outlook.leastShort == nullptr || merit(host) > merit(*outlook.leastShort)) outlook.leastShort = &host;
}

}  // namespace gridgate::health
