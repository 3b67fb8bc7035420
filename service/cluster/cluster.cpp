#include "service/cluster/cluster.h"

#include "model/error.h"

namespace gridgate {
namespace {

using namespace std::chrono_literals;

// Polling the local backend costs only the time that it takes, so these two give it no minimum gap.
Schedule scheduleForJobs(const Settings& settings, const Capabilities& capabilities) {
    if (capabilities.isEmbedded)
        return {.interval = std::min(settings.pollInterval, Milliseconds(2s)), .idleFactor = 9};
    return {.interval = settings.pollInterval, .shortestGap = 250ms, .idleFactor = 5, .followsUp = true};
}

Schedule scheduleForCluster(const Settings& settings, const Capabilities& capabilities) {
    if (capabilities.isEmbedded)
        return {.interval = std::min(settings.pollInterval, Milliseconds(2s)), .idleFactor = 5};
    return {.interval = settings.pollInterval, .shortestGap = 250ms, .idleFactor = 5};
}

}  // namespace

Cluster::Cluster(const Settings& settings, const TimeSource& clock, Backend& backend, std::function<bool()> isCutOff)
    : settings_(settings),
      clock_(clock),
      backend_(backend),
      isCutOff_(std::move(isCutOff)),
      commands_("asking the scheduler", {.widthPerAccount = 2, .width = 8, .mostPerAccount = 8}),
      jobPolling_("polling jobs", scheduleForJobs(settings, backend.capabilities()), [this] { pollJobs(); }),
      clusterPolling_("polling the cluster", scheduleForCluster(settings, backend.capabilities()),
                      [this] { pollCluster(); }) {
    backend.announceChangesTo([this] { pollJobsSoon(); });
}

void Cluster::requireOperator(std::string_view element) const {
    if (settings_.hasOperator() || capabilities().isEmbedded) return;
    refuse(element, "needs the scheduler's operator, and this site has named no operator_user");
}

KnownHosts Cluster::knownHosts() const {
    const Reading<std::vector<HostInfo>> hosts = snapshot()->hosts;
    return hosts.begun ? hosts.value : nullptr;
}

Launch Cluster::launchFor(std::string id, Account account, std::string vo, JobPaths paths, JobRequest request) const {
    const std::shared_ptr<const Snapshot> known = snapshot();
    Launch launch{std::move(id), std::move(account), std::move(paths), std::move(request), knownHosts()};
    launch.queues = known->queues.value;
    launch.vo = std::move(vo);
    const std::string& name = launch.request.reservation;
    const auto reservation = name.empty() ? std::nullopt : findReservation(*known, name, clock_.time());
    if (!reservation) return launch;
    launch.reservedSlots = reservation->resources;
    std::string& queue = launch.request.queue;
    if (!capabilities().reservations.value_or(ReservationAbility{}).isAQueue) {
        if (queue.empty() && launch.request.category.empty()) queue = reservation->queue;
    } else if (queue == reservation->queue) {
        queue.clear();  // it has served to choose the reservation's hosts
    }
    return launch;
}

void Cluster::pollJobs() {
    jobPollStep_();
    if (!snapshot()->jobs.failure.empty()) jobPolling_.noteOutage();
    for (const auto& listener : afterJobPoll_) listener();
}

void Cluster::pollCluster() {
    const Asked asked(clock_);
    cache_.publish(&Snapshot::queues, "queues", asked, backend_.queues());
    cache_.publish(&Snapshot::reservations, "reservations", asked, backend_.reservations());
    cache_.publish(&Snapshot::hosts, "hosts", asked, backend_.hosts());

    const std::shared_ptr<const Snapshot> known = snapshot();
    if (known->queues.begun != asked.time || known->hosts.begun != asked.time) {
        clusterPolling_.noteOutage();
    } else if (asked.moment >= nextLookAtCapacity_) {
        nextLookAtCapacity_ = asked.moment + 5min;
        if (const std::optional<int64_t> most = backend_.mostJobs())
            cache_.update([&](Snapshot& snapshot) { snapshot.mostJobs = most; });
    }
    for (const auto& listener : afterClusterPoll_) listener();
}

}  // namespace gridgate
