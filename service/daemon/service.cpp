#include "service/daemon/service.h"

namespace gridgate {

Service::Service(const Settings& settings, System& system, Backend& backend, Store& store, Authenticator& authenticator)
    : settings(settings), system(system), backend(backend), store(store), authenticator(authenticator) {}

// In the order in which they are stopped. The first three come before the polls, since a step of theirs may
// be waiting for a poll, and would otherwise wait in vain.
std::vector<PeriodicTask*> Service::tasks() {
    return {&lapses.task(),    &checker.task(),     &yielder.task(),
            &outbox.task(),    &dispatcher.task(),  &cluster.jobPolling(),
            &concluder.task(), &canceller.task(),   &cluster.clusterPolling(),
            &uploads.task(),   &stager.task(),      &watcher.task(),
            &retention.task(), &remover.task(),     &changeFeed.task(),
            &sequencer.task(), &delegations.task(), &leases.task(),
            &arrays.task(),    &housekeeping,       &folders.task()};
}

void Service::start() {
    for (TaskPool* pool : {&folders.pool(), &cluster.pool(), &dispatcher.pool()}) pool->start();

    // Its first step makes a new jobs_dir, whose size the first poll of the cluster tells.
    folders.task().start();
    folders.task().awaitFirstStep(Milliseconds(500));

    for (PeriodicTask* task :
         {&concluder.task(), &canceller.task(), &cluster.jobPolling(), &cluster.clusterPolling(), &uploads.task(),
          &stager.task(), &retention.task(), &remover.task(), &changeFeed.task(), &sequencer.task(), &housekeeping})
        task->start();
    if (!cluster.capabilities().isEmbedded) watcher.task().start();  // the local backend announces its changes
    for (PeriodicTask* poll : {&cluster.jobPolling(), &cluster.clusterPolling()})
        poll->awaitFirstStep(kLongestWaitForPoll / 2);

    // The dispatcher is among these because translating a job may need the list of hosts.
    for (PeriodicTask* task : {&checker.task(), &yielder.task(), &outbox.task(), &dispatcher.task(), &lapses.task(),
                               &delegations.task(), &leases.task(), &apel.task(), &arrays.task(), &history.task()})
        task->start();
}

// Every thread that can change a job must have ended before any part is destroyed, since the job table calls the parts.
void Service::stop() {
    remover.interrupt();
    apel.task().stop();  // these two are not among the tasks, since their failure holds up no job
    history.task().stop();
    for (PeriodicTask* task : tasks()) task->stop();
    for (TaskPool* pool : {&dispatcher.pool(), &cluster.pool(), &folders.pool()}) pool->stop();
    stager.stopTransfers();
    history.flush();
}

ServiceStatus Service::status() {
    const bool isStoreWritable = store.isWorking();
    ServiceStatus status{troubles(isStoreWritable), isStoreWritable,     drains.now(),
                         deferrals.counts(),        certificateExpiry(), changeFeed.listeners()};
    status.freeInJobsDir = folders.freeSpace();
    status.apelWritten = apel.lastCaughtUp();
    if (const SiteAuthenticator* site = authenticator.site()) {
        status.pools = site->pools();
        status.authorities = site->authorities();
    }
    return status;
}

Troubles Service::troubles(bool isStoreWritable) {
    Troubles troubles;
    if (store.isCutOff()) return {{TroubledPart::store, kCutOff}};
    if (store.isDamaged()) {
        troubles.push_back({TroubledPart::store, "the store is damaged; restore state.db from a backup"});
    } else if (!isStoreWritable) {
        troubles.push_back({TroubledPart::store, "the store cannot be written"});
    }
    if (cluster.isStale(*cluster.snapshot()))
        troubles.push_back({TroubledPart::scheduler, "the scheduler cannot be read"});

    // Trouble with the store or the scheduler holds up all the parts below, so listing them would only hide the cause.
    const bool explainsRest = !troubles.empty();
    std::ranges::move(folders.troubles(), std::back_inserter(troubles));
    if (explainsRest) return troubles;

    if (troubles.empty()) troubles = deferrals.troubles();
    std::ranges::move(concluder.troubles(), std::back_inserter(troubles));
    for (const PeriodicTask* task : tasks()) {
        if (const auto trouble = task->trouble(5 * settings.commandTimeout + std::chrono::minutes(1)))
            troubles.push_back({TroubledPart::routine, *trouble});
    }
    return troubles;
}

}  // namespace gridgate
