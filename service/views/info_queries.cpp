#include "service/views/info_queries.h"

#include "backends/site_rules.h"
#include "model/error.h"
#include "service/cluster/host_list.h"

namespace gridgate {
namespace {

bool occupiesHosts(const JobInfo& job) {
    return job.jobStatus == JobStatus::Running || job.jobStatus == JobStatus::Suspended;
}

void addJobs(const HostIndex& index, const ListedJobs& jobs, const JobTable& table, const Caller& viewer) {
    const auto add = [&](const JobInfo& job) {
        for (const std::string& name : job.executionHosts) {
            if (HostInfo* host = index.find(name); host != nullptr) host->jobs.push_back(job.jobId);
        }
    };
    for (const auto& [id, job] : jobs.ours) {
        if (occupiesHosts(job) && (viewer.seesAll() || table.findFor(viewer, id))) add(job);
    }
    for (const OutsideJob& job : jobs.others) {
        if (occupiesHosts(job.info) && viewer.seesOutside(job.info)) add(job.info);
    }
}

void addReservedCpus(const HostIndex& index, const std::vector<ReservationInfo>& reservations) {
    for (const ReservationInfo& reservation : reservations) {
        if (reservation.state != ReservationState::Active) continue;
        for (const auto& [name, slots] : reservation.resources) {
            HostInfo* host = index.find(name);
            if (host == nullptr) continue;
            host->reservedCpuCount = host->reservedCpuCount.value_or(0) + slots.value_or(0);
        }
    }
}

void showDraining(const Draining& draining, const Settings& settings, QueueInfo& queue) {
    Strings whom;
    for (const std::string& vo : draining.vos) {
        const Strings open = settings.queuesOf(vo);
        if (open.empty() || isAmong(queue.queueName, open)) whom.push_back("VO " + vo);
    }
    if (!draining.isAccepting || isAmong(queue.queueName, draining.queues)) {
        whom = {"all"};
        queue.queueEnabled = false;
    }
    if (!whom.empty()) queue.additionalInfo.push_back({QueueInfo::kDraining, join(whom, ", ")});
}

template <class T>
const T& required(const Reading<T>& reading, std::string_view what) {
    if (reading.begun) return *reading.value;
    if (reading.failure.empty()) fail(ErrorKind::Unavailable, "the scheduler has not listed its {} yet", what);
    fail(ErrorKind::Unavailable, "{}", reading.failure);
}

}  // namespace

bool mayUse(const Account& account, const QueueInfo& queue) {
    const auto isIn = [&](const Strings& users, const Strings& groups) {
        return isAmong(account.name, users) || std::ranges::find_first_of(groups, account.groups) != groups.end();
    };
    return std::ranges::all_of(queue.accessLists, [&](const AccessList& list) {
        const bool allowsAll = list.allowedUsers.empty() && list.allowedGroups.empty();
        return (allowsAll || isIn(list.allowedUsers, list.allowedGroups)) && !isIn(list.deniedUsers, list.deniedGroups);
    });
}

std::vector<QueueInfo> offeredQueues(const Snapshot& snapshot, const Settings& settings) {
    std::vector<QueueInfo> queues = *snapshot.queues.value;
    const std::shared_ptr<const Vos> vos = settings.vos.held();
    std::erase_if(queues, [&](const QueueInfo& queue) {
        const auto hasIt = [&](const auto& vo) { return isAmong(queue.queueName, vo.second.queues); };
        return !settings.queues.empty() && !isAmong(queue.queueName, settings.queues) &&
               std::ranges::none_of(*vos, hasIt);
    });
    if (const std::string usual = defaultQueue(settings); !usual.empty()) {
        for (QueueInfo& queue : queues) queue.isDefault = queue.queueName == usual;
    }
    return queues;
}

std::vector<QueueInfo> queuesOpenTo(const std::string& vo, const Snapshot& snapshot, const Settings& settings) {
    std::vector<QueueInfo> queues = offeredQueues(snapshot, settings);
    const Strings open = settings.queuesOf(vo);
    std::erase_if(queues, [&](const QueueInfo& queue) { return !open.empty() && !isAmong(queue.queueName, open); });
    if (!open.empty() && !isAmong(defaultQueue(settings), open)) {
        for (QueueInfo& queue : queues) queue.isDefault = queue.queueName == open.front();
    }
    return queues;
}

template <class Info, class T>
Listing<Info> InfoQueries::listing(const Reading<T>& reading, std::vector<Info> records,
                                   const Matcher<Info>& matches) const {
    if (matches) std::erase_if(records, std::not_fn(matches));
    return {toTime(reading.begun.value_or(clock_.now())), cluster_.isStale(reading), std::move(records)};
}

// Just after a start, a moment's wait serves a caller better than a fault.
std::shared_ptr<const Snapshot> InfoQueries::polledSnapshot() const {
    const std::shared_ptr<const Snapshot> known = cluster_.snapshot();
    if (!known->hosts.begun && known->hosts.failure.empty()) cluster_.awaitFirstClusterPoll();
    return cluster_.snapshot();
}

Listing<HostInfo> InfoQueries::hosts(const InfoFilter& filter, const Caller& viewer) const {
    const std::shared_ptr<const Snapshot> snapshot = polledSnapshot();
    required(snapshot->hosts, "hosts");
    std::vector<HostInfo> hosts = hostsOf(settings_, cluster_.capabilities(), *snapshot);
    const HostIndex index(hosts);
    addJobs(index, *snapshot->jobs.value, jobs_, viewer);
    addReservedCpus(index, allReservations(*snapshot, clock_.time()));
    for (HostInfo& host : hosts) {
        std::ranges::sort(host.jobs);

        if (!host.reservedCpuCount && snapshot->reservations.begun) host.reservedCpuCount = 0;
    }
    return listing(snapshot->hosts, std::move(hosts), hostMatcher(filter));
}

JobStream InfoQueries::streamJobs(const InfoFilter& filter, const Caller& viewer) const {
    const std::shared_ptr<const Snapshot> snapshot = cluster_.snapshot();
    const Matcher<JobInfo> matches = jobMatcher(filter);
    const auto next = [viewer, matches,
                       source = lister_.jobsFor(snapshot, viewer, filter)]() -> std::optional<JobInfo> {
        while (std::optional<JobInfo> job = source()) {
            if (matches(*job)) return viewer.shown(std::move(*job));
        }
        return std::nullopt;
    };
    return {listing(snapshot->jobs, std::vector<JobInfo>()), next};
}

Listing<JobInfo> InfoQueries::jobs(const InfoFilter& filter, const Caller& viewer) const {
    JobStream stream = streamJobs(filter, viewer);
    while (std::optional<JobInfo> job = stream.next()) stream.heading.records.push_back(std::move(*job));
    return std::move(stream.heading);
}

JobPage InfoQueries::jobPage(const InfoFilter& filter, const Paging& paging, const Caller& viewer) const {
    const Reading<ListedJobs> reading = cluster_.snapshot()->jobs;
    JobPage page = changes_.page(viewer, filter, paging);
    page.listing = listing(reading, std::move(page.listing.records));
    return page;
}

Listing<QueueInfo> InfoQueries::queues(const InfoFilter& filter, const Caller& viewer) const {
    const std::shared_ptr<const Snapshot> snapshot = polledSnapshot();
    required(snapshot->queues, "queues");
    std::vector<QueueInfo> queues = offeredQueues(*snapshot, settings_);
    const Draining draining = drains_.now();
    for (QueueInfo& queue : queues) {
        queue.pendingJobs = queue.runningJobs = 0;
        showDraining(draining, settings_, queue);
    }
    lister_.forEachUnfinished(*snapshot, [&](const JobInfo& job, int64_t count) {
        const auto queue = std::ranges::find_if(queues, [&](const QueueInfo& each) {
            return job.queueName.empty() ? each.isDefault.value_or(false) : each.queueName == job.queueName;
        });
        if (queue == queues.end() || job.hasLeftQueue() || job.isSweep()) return;
        if (job.jobStatus == JobStatus::Pending) *queue->pendingJobs += count;
        if (job.jobStatus == JobStatus::Running) *queue->runningJobs += count;
        if (!job.jobId.empty() && jobs_.isSeenBy(viewer, job)) queue->jobIds.push_back(job.jobId);
    });
    return listing(snapshot->queues, std::move(queues), queueMatcher(filter));
}

Listing<ReservationInfo> InfoQueries::reservations(const InfoFilter& filter, const Caller& viewer) const {
    const std::shared_ptr<const Snapshot> snapshot = cluster_.snapshot();
    std::vector<ReservationInfo> all = allReservations(*snapshot, clock_.time());
    for (ReservationInfo& each : all) each = rights_.shown(viewer, std::move(each));
    return listing(snapshot->reservations, std::move(all), reservationMatcher(filter));
}

std::string InfoQueries::version(bool withJobs) const {
    const std::shared_ptr<const Snapshot> snapshot = cluster_.snapshot();
    return fmt::format("{}.{}.{:d}{:d}{:d}{}", snapshot->version, withJobs ? jobs_.version() : 0,
                       cluster_.isStale(snapshot->hosts), cluster_.isStale(snapshot->jobs),
                       cluster_.isStale(snapshot->queues), join(drains_.now().parts(), ","));
}

}  // namespace gridgate
