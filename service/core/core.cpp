#include "service/core/core.h"

namespace gridgate {
namespace {

using namespace std::chrono_literals;

// With an embedded backend there is no scheduler to spare.
Pace jobPace(const Settings& settings, const Capabilities& capabilities) {
    if (capabilities.isEmbedded)
        return {.interval = std::min(settings.pollInterval, Milliseconds(2s)), .restFactor = 1};
    return {.interval = settings.pollInterval, .shortestGap = 250ms, .restFactor = 5, .followsUp = true};
}

Pace surveyPace(const Settings& settings, const Capabilities& capabilities) {
    if (capabilities.isEmbedded)
        return {.interval = std::min(settings.pollInterval, Milliseconds(2s)), .restFactor = 5};
    return {.interval = settings.pollInterval, .shortestGap = 250ms, .restFactor = 5};
}

// A few jobs go one by one, and so reach the scheduler in order.
TaskPool::Limits submitLimits(const Settings& settings, const Capabilities& capabilities) {
    const int64_t width = capabilities.isEmbedded ? 1 : settings.limits.parallelSubmissions;
    return {.widthPerAccount = width, .width = width, .backlog = 16, .patience = 2s};
}

}  // namespace

Core::Core(const Settings& settings, System& system, Backend& backend, Store& store)
    : revisions_(system.now()),
      jobs_(store, revisions_, system, settings.limits),
      documents_(store, settings),
      folderWork_("working on job folders", {.widthPerAccount = 8, .width = 32}),
      commandWork_("asking the scheduler", {.widthPerAccount = 2, .width = 8, .mostPerAccount = 8}),
      submitting_("submitting", submitLimits(settings, backend.capabilities())),
      share_(settings, system, store, jobs_, folderWork_),
      deferrals_(settings, system, store),
      dispatching_("the dispatcher", {.interval = 250ms}, [this] { dispatcher_.step(); }),
      following_("following jobs", jobPace(settings, backend.capabilities()), [this] { follower_.step(); }),
      concluding_("concluding jobs", {.interval = 1s}, [this] { concluder_.storeResults(); }),
      cancelling_("cancelling jobs", {.interval = 1s, .restFactor = 1}, [this] { canceller_.step(); }),
      checkingShare_("checking jobs_dir", {.interval = 2s}, [this] { share_.watch(); }),
      surveying_("surveying the cluster", surveyPace(settings, backend.capabilities()), [this] { survey(); }),
      awaiting_("looking for uploads", {.interval = 1s, .restFactor = 2}, [this] { uploads_.step(); }),
      staging_("staging", {.interval = 500ms, .restFactor = 1}, [this] { stage(); }),
      watching_("watching job folders", {.interval = 100ms, .restFactor = 10}, [this] { watcher_.step(); }),
      expiring_("removing old jobs", {.interval = std::clamp<Milliseconds>(settings.retention / 10, 200ms, 10min)},
                [this] { retention_.step(); }),
      examining_("examining jobs", {.interval = settings.pollInterval, .shortestGap = 250ms, .restFactor = 20},
                 [this] { examiner_.step(); }),
      yielding_("yielding", {.interval = 500ms, .restFactor = 2}, [this] { yielder_.step(); }),
      delivering_("delivering messages", {.interval = 1s, .restFactor = 2}, [this] { courier_.step(); }),
      context_{settings,    system,      backend,    store,       revisions_,   jobs_,        documents_,
               board_,      share_,      deferrals_, folderWork_, commandWork_, dispatching_, following_,
               concluding_, cancelling_, surveying_, awaiting_,   staging_,     examining_,   yielding_},
      uploads_(context_),
      stager_(context_),
      intake_(context_, uploads_),
      dispatcher_(context_, submitting_),
      canceller_(context_),
      concluder_(context_, canceller_),
      follower_(context_, concluder_, canceller_),
      retention_(context_),
      watcher_(context_),
      control_(context_),
      monitor_(context_),
      reservations_(context_, monitor_, control_),
      yielder_(context_, control_),
      examiner_(context_, stager_, yielder_),
      reporter_(context_, examiner_),
      courier_(context_, delivering_) {}

// The first two may be waiting for the pollers, so they are stopped first.
std::vector<Routine*> Core::routines() {
    return {&examining_, &yielding_, &delivering_, &dispatching_, &following_, &concluding_,   &cancelling_,
            &surveying_, &awaiting_, &staging_,    &watching_,    &expiring_,  &checkingShare_};
}

Core::~Core() {
    context_.backend.announceChangesTo({});
    retention_.stop();
    for (Routine* routine : routines()) routine->stop();
    for (TaskPool* pool : {&submitting_, &commandWork_, &folderWork_}) pool->stop();
}

Troubles Core::troubles() {
    Troubles troubles;
    if (context_.store.isDamaged()) {
        troubles.push_back({TroubledPart::store, "the store is damaged; restore state.db from a backup"});
    } else if (!context_.store.isWorking()) {
        troubles.push_back({TroubledPart::store, "the store cannot be written"});
    }
    if (context_.isStale(*board_.current()))
        troubles.push_back({TroubledPart::scheduler, "the scheduler cannot be read"});
    // These two have the same effect on all that follows.
    const bool explainsRest = !troubles.empty();
    std::ranges::move(share_.troubles(), std::back_inserter(troubles));
    if (explainsRest) return troubles;
    if (troubles.empty()) troubles = deferrals_.troubles();
    std::ranges::move(concluder_.troubles(), std::back_inserter(troubles));
    for (const Routine* routine : routines()) {
        if (const auto trouble = routine->trouble(5 * context_.settings.commandTimeout + 1min))
            troubles.push_back({TroubledPart::routine, *trouble});
    }
    return troubles;
}

void Core::start() {
    context_.backend.announceChangesTo([this] { following_.nudge(); });
    for (TaskPool* pool : {&folderWork_, &commandWork_, &submitting_}) pool->start();
    checkingShare_.start();
    checkingShare_.awaitFirstStep(500ms);  // it makes a new jobs_dir, whose size the first survey tells
    for (Routine* routine : {&concluding_, &cancelling_, &following_, &surveying_, &awaiting_, &staging_, &expiring_})
        routine->start();
    if (!context_.backend.capabilities().isEmbedded) watching_.start();
    for (Routine* routine : {&following_, &surveying_}) routine->awaitFirstStep(kLongestRefresh / 2);
    for (Routine* routine : {&examining_, &yielding_, &delivering_}) routine->start();
    dispatching_.start();  // last, since translating a job may need the list of hosts
}

void Core::stage() {
    stager_.step();
    jobs_.recountSweeps();
    context_.store.scrubLog();
}

void Core::survey() {
    Backend& backend = context_.backend;
    const Asked asked(context_.system);
    board_.publish(&Snapshot::queues, "queues", asked, backend.queues());
    board_.publish(&Snapshot::reservations, "reservations", asked, backend.reservations());
    board_.publish(&Snapshot::hosts, "hosts", asked, backend.hosts());
    const std::shared_ptr<const Snapshot> known = board_.current();
    if (known->queues.begun != asked.time || known->hosts.begun != asked.time) {
        surveying_.noteOutage();
    } else if (asked.moment >= nextLookAtCapacity_) {
        nextLookAtCapacity_ = asked.moment + 5min;
        if (const std::optional<int64_t> most = backend.mostJobs())
            board_.update([&](Snapshot& snapshot) { snapshot.mostJobs = most; });
    }
    examining_.nudge();
    reservations_.tidy();
}

}  // namespace gridgate
