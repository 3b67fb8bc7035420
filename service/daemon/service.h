// The service without its network: every part, put together. This is the only place that knows them all.
//
// The parts are members, from the bottom layer up, so each is given only parts that stand above it in this list. They
// are public for the sake of tests. No other part ever gets the Service.
#pragma once

#include "service/api/api.h"
#include "service/auth/authenticator.h"
#include "service/auth/tickets.h"
#include "service/browse/history.h"
#include "service/browse/job_finder.h"
#include "service/feeds/apel_publisher.h"
#include "service/feeds/feeds.h"
#include "service/folders/retention.h"
#include "service/intake/intake.h"
#include "service/notify/outbox_sender.h"
#include "service/people/banning.h"
#include "service/people/lease_keeper.h"
#include "service/reservations/lapses.h"
#include "service/staging/uploads.h"
#include "service/submit/dispatcher.h"
#include "service/submit/sequencer.h"
#include "service/track/job_poller.h"
#include "service/track/record_watcher.h"
#include "service/views/change_feed.h"
#include "system/fenced_system.h"

namespace gridgate {

class Service {
public:
    // Loads the stored state, and throws Error if it cannot. No thread runs until start(). Before that, runNow() on a
    // part's task takes one step of that part.
    Service(const Settings& settings, System& system, Backend& backend, Store& store, Authenticator& authenticator);

    ~Service() { stop(); }

    // Returns after the first polls of the scheduler, or after a short wait for them.
    void start();

    // Stops every thread for good, and waits for the steps that are under way.
    void stop();

    // It waits for nothing, except for a trial write to a store that has failed.
    ServiceStatus status();

    // The daemon provides these. They may be set only before start().
    std::function<ReloadReport()> reload = [] { return ReloadReport{}; };
    std::function<std::optional<Time>()> certificateExpiry = [] { return std::nullopt; };

    const Settings& settings;
    System& system;
    Backend& backend;
    Store& store;
    Authenticator& authenticator;

    const std::function<bool()> isCutOff = [this] { return store.isCutOff(); };
    FencedSystem fenced{system, isCutOff};

    JobTable jobs{store, system, settings};
    Drains drains{store};
    JobWaits waits{jobs};
    JobDocuments documents{store, settings};
    Deferrals deferrals{settings, system, store};
    Cluster cluster{settings, system, backend, isCutOff};

    JobFolders folders{settings, fenced, store, jobs};
    JobOutput output{settings, documents, folders};
    MergedArrays arrays{settings, system, store, jobs, backend, folders};
    JobRemover remover{settings, system, store, jobs, documents, folders, arrays};
    Retention retention{settings, system, store, jobs, remover};
    Delegations delegations{settings, system, store, jobs, folders};

    Sequencer sequencer{jobs};
    Preparer preparer{settings, system, documents, cluster, folders, arrays};
    Dispatcher dispatcher{settings, system, jobs, deferrals, cluster, folders, preparer};

    Canceller canceller{system, jobs, cluster, folders};
    JobControl control{jobs, waits, cluster, folders};
    Yielder yielder{settings, system, jobs, documents, cluster, folders, control};

    Concluder concluder{settings, system, jobs, cluster, folders, output, canceller};
    OutsideJobs outsideJobs{system, store, cluster};
    JobPoller poller{system, jobs, cluster, folders, canceller, concluder, outsideJobs};
    RecordWatcher watcher{system, jobs, cluster, folders};

    JobLister lister{settings, jobs, deferrals};
    JobChanges changes{store, jobs, cluster, lister};
    ChangeFeed changeFeed{settings.limits, jobs, changes};
    ReservationRights reservationRights{system, cluster};
    InfoQueries queries{settings, system, jobs, cluster, lister, changes, reservationRights, drains};

    UploadWatch uploads{settings, system, jobs, documents, folders};
    Stager stager{settings, system, jobs, documents, folders, delegations, cluster.capabilities()};
    notify::OutboxSender outbox{settings, system, store};

    health::Repairer repairer{settings, system, documents, cluster, yielder};
    health::Checker checker{settings, system, jobs, cluster, lister, stager, canceller, repairer, store};
    health::Reporter reporter{settings, system, store, jobs, cluster, folders, output, checker, repairer};
    feeds::Feeds feeds{settings, system, jobs, cluster, queries, reporter, store.id()};
    feeds::ApelPublisher apel{settings, system, store};
    History history{settings, system, store, jobs, cluster};
    JobFinder finder{system, jobs, cluster, lister, checker};

    ReservationManager reservations{
        settings, system,  store,   jobs,   waits,
        cluster,  queries, control, drains, std::bind_front(&Authenticator::accountsOf, &authenticator)};
    Lapses lapses{system, jobs, cluster, reservations};
    Intake intake{settings, system, drains, jobs, documents, cluster, reservationRights, reservations, delegations};

    Banning banning{system, authenticator, jobs, control, delegations, changeFeed};
    LeaseKeeper leases{settings, system, authenticator, jobs, cluster, folders, control, delegations};

    // Catches up on two things that a commit may leave undone.
    PeriodicTask housekeeping{"housekeeping", {.interval = Milliseconds(500), .idleFactor = 1}, [this] {
                                  jobs.recountSweeps();
                                  store.scrubLog();
                              }};

    Tickets tickets{store, system};
    api::Gate gate{authenticator, tickets, system, settings.log.audit, isCutOff};
    api::Activities activityApi{settings, jobs, documents, waits, cluster, lister, intake, control, yielder};
    api::Runs runApi{jobs, documents, cluster, lister, intake, control, delegations};
    api::Files fileApi{settings, jobs, folders, output, intake, uploads};
    api::Reservations reservationApi{cluster, reservationRights, reservations};
    api::Monitoring monitoringApi{store, queries, reporter, drains};
    api::Following followingApi{system, queries, changes, changeFeed};
    api::Offers offerApi{settings, system, cluster, drains};
    api::Administration administrationApi{settings,
                                          system,
                                          gate,
                                          authenticator,
                                          store,
                                          jobs,
                                          cluster,
                                          queries,
                                          feeds,
                                          drains,
                                          {[this] { return status(); }, [this] { return reload(); }}};
    api::People peopleApi{settings, jobs, authenticator, banning, leases, delegations};
    api::Browsing browsingApi{system, store, tickets, changeFeed, finder, history};
    const api::Api api{gate,     activityApi,       runApi,    fileApi,    reservationApi, monitoringApi, followingApi,
                       offerApi, administrationApi, peopleApi, browsingApi};

private:
    std::vector<PeriodicTask*> tasks();
    Troubles troubles(bool isStoreWritable);
};

}  // namespace gridgate
