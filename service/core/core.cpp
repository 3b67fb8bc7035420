#include "service/core/core.h"

#include "service/core/retention.h"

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

}  // namespace

Core::Core(const Settings& settings, System& system, Backend& backend, Store& store)
    : revisions_(system.now()),
      jobs_(store, revisions_, system, settings.limits),
      documents_(store, settings),
      dispatching_("submitting", {.interval = 1s}, [this] { dispatcher_.step(); }),
      following_("following jobs", jobPace(settings, backend.capabilities()), [this] { follower_.step(); }),
      surveying_("surveying the cluster", surveyPace(settings, backend.capabilities()), [this] { survey(); }),
      awaiting_("looking for uploads", {.interval = 1s, .restFactor = 2}, [this] { uploads_.step(); }),
      staging_("staging", {.interval = 500ms, .restFactor = 1}, [this] { stage(); }),
      watching_("watching job folders", {.interval = 100ms, .restFactor = 10}, [this] { watcher_.step(); }),
      expiring_("removing old jobs", {.interval = std::clamp<Milliseconds>(settings.retention / 10, 200ms, 10min)},
                [this] { removeExpiredJobs(context_); }),
      examining_("examining jobs", {.interval = settings.pollInterval, .shortestGap = 250ms, .restFactor = 20},
                 [this] { examiner_.step(); }),
      yielding_("yielding", {.interval = 500ms, .restFactor = 2}, [this] { yielder_.step(); }),
      delivering_("delivering messages", {.interval = 1s, .restFactor = 2}, [this] { courier_.step(); }),
      context_{settings,     system,     backend,    store,     revisions_, jobs_,      documents_, board_,
               dispatching_, following_, surveying_, awaiting_, staging_,   examining_, yielding_},
      uploads_(context_),
      stager_(context_),
      intake_(context_, uploads_),
      dispatcher_(context_),
      follower_(context_),
      watcher_(context_),
      control_(context_),
      monitor_(context_),
      reservations_(context_, monitor_, control_),
      yielder_(context_, control_),
      examiner_(context_, stager_, yielder_),
      reporter_(context_, examiner_),
      courier_(context_, delivering_) {}

Core::~Core() {
    context_.backend.announceChangesTo({});

    // The first two may be waiting for the pollers.
    for (Routine* routine : {&examining_, &yielding_, &delivering_, &dispatching_, &following_, &surveying_, &awaiting_,
                             &staging_, &watching_, &expiring_})
        routine->stop();
}

void Core::start() {
    context_.backend.announceChangesTo([this] { following_.nudge(); });
    for (Routine* routine : {&following_, &surveying_, &awaiting_, &staging_, &expiring_}) routine->start();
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
    const Instant begun = context_.system.now();
    board_.publish(&Snapshot::queues, "queues", begun, backend.queues());
    board_.publish(&Snapshot::reservations, "reservations", begun, backend.reservations());
    board_.publish(&Snapshot::hosts, "hosts", begun, backend.hosts());
    const std::shared_ptr<const Snapshot> known = board_.current();
    if (known->queues.begun != begun || known->hosts.begun != begun) surveying_.noteOutage();
    examining_.nudge();
    reservations_.tidy();
}

}  // namespace gridgate
