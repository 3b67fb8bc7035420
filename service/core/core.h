// The service without its network: it puts the parts of the core together, and owns their threads.
#pragma once

#include "service/core/dispatcher.h"
#include "service/core/follower.h"
#include "service/core/intake.h"
#include "service/core/record_watcher.h"
#include "service/core/reservation_desk.h"
#include "service/core/retention.h"
#include "service/health/reporter.h"
#include "service/notify/courier.h"
#include "service/staging/stager.h"
#include "service/staging/uploads.h"

namespace gridgate {

class Core {
public:
    // Loads the stored state. Nothing runs until start(); without it, refreshing a routine takes one step.
    Core(const Settings& settings, System& system, Backend& backend, Store& store);
    ~Core();

    // Returns after a first look at the scheduler, or a short wait for one.
    void start();

    // What keeps the service from doing its work. It waits for nothing but a store that has failed.
    Troubles troubles();

    const Context& context() const { return context_; }
    Retention& retention() { return retention_; }
    JobShare& share() { return share_; }
    Intake& intake() { return intake_; }
    UploadWatch& uploads() { return uploads_; }
    const JobControl& control() const { return control_; }
    const Monitor& monitor() const { return monitor_; }
    ReservationDesk& reservations() { return reservations_; }
    Yielder& yielder() { return yielder_; }
    const health::Reporter& health() const { return reporter_; }

private:
    void survey();
    void stage();
    std::vector<Routine*> routines();

    Revisions revisions_;
    JobTable jobs_;
    JobDocuments documents_;
    SnapshotBoard board_;
    TaskPool folderWork_;
    TaskPool commandWork_;
    TaskPool submitting_;
    JobShare share_;
    Deferrals deferrals_;
    Moment nextLookAtCapacity_{};
    Routine dispatching_;
    Routine following_;
    Routine concluding_;
    Routine cancelling_;
    Routine checkingShare_;
    Routine surveying_;
    Routine awaiting_;
    Routine staging_;
    Routine watching_;
    Routine expiring_;
    Routine examining_;
    Routine yielding_;
    Routine delivering_;
    Context context_;

    UploadWatch uploads_;
    Stager stager_;
    Intake intake_;
    Dispatcher dispatcher_;
    Canceller canceller_;
    Concluder concluder_;
    Follower follower_;
    Retention retention_;
    RecordWatcher watcher_;
    JobControl control_;
    Monitor monitor_;
    ReservationDesk reservations_;
    Yielder yielder_;
    health::Examiner examiner_;
    health::Reporter reporter_;
    notify::Courier courier_;
};

}  // namespace gridgate
