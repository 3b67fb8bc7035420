// Makes and cancels reservations while the caller waits. Threads may share it, and it makes one reservation at a time.
//
// As with jobs, the intent is stored before each command. If the command's outcome is unknown, or the service crashes,
// the intent stays. After each poll of the cluster, a reservation that fits an open intent is adopted, and an intent
// that nothing has fitted for ten minutes is dropped. Every failure is thrown as an Error.
#pragma once

#include "service/control/job_control.h"
#include "service/records/caller.h"
#include "service/views/info_queries.h"
#include "system/mutex.h"
#include "xml/element.h"

namespace gridgate {

class ReservationManager {
public:
    ReservationManager(const Settings& settings, System& system, Store& store, const JobTable& jobs, JobWaits& waits,
                       Cluster& cluster, const InfoQueries& queries, const JobControl& control);

    // Tries the start times and sizes that the ARDL allows, and gives what was really granted. If the caller has used
    // the idempotency key for the same request before, it gives that reservation. An Unavailable Error says whether the
    // reservation may have been made all the same.
    ReservationInfo create(const Caller& caller, const xml::Element& definition, const std::string& key);

    // The first command that create() would run, as text.
    std::string preview(const Caller& caller, const xml::Element& definition) const;

    // The reservation as the last poll showed it, and as a fresh poll shows it, whoever owns it.
    ReservationInfo current(const std::string& name) const;
    ReservationInfo lookUp(const std::string& name);

    // The caller must own the reservation. This is refused while jobs use it or wait for it. With `force` those jobs
    // are cancelled instead, provided that they are all the caller's. A reservation that is over is left as it is.
    ReservationInfo cancel(const Caller& caller, ReservationInfo info, bool force);

private:
    std::optional<ReservationInfo> repeatOf(const Caller& caller, const ReservationRequest& request,
                                            const std::string& key) REQUIRES(mutex_);
    ReservationInfo search(Reservation reservation, const Account& account, const ReservationRequest& request)
        REQUIRES(mutex_);
    Status attempt(Reservation& reservation, const ReservationOrder& order, const Backend::Reservations& before)
        REQUIRES(mutex_);
    const ReservationInfo* findFor(const Reservation& intent, const Backend::Reservations& listing) const
        REQUIRES(mutex_);
    bool adoptFrom(const Backend::Reservations& listing, Reservation& intent) REQUIRES(mutex_);
    void grant(Reservation& reservation, ReservationInfo granted) REQUIRES(mutex_);
    void takeBackIfTooLarge(const Caller& caller, const ReservationInfo& granted, const std::string& tag)
        REQUIRES(mutex_);
    void save(Reservation& reservation) REQUIRES(mutex_);
    void drop(const std::string& tag) REQUIRES(mutex_);
    void publish() const REQUIRES(mutex_);

    void tidy();
    void clearJobsFrom(const Caller& caller, const std::string& name, bool force) const;
    std::set<Time> knownEnds() const;

    const Settings& settings_;
    System& system_;
    Store& store_;
    const JobTable& jobs_;
    JobWaits& waits_;
    Cluster& cluster_;
    const InfoQueries& queries_;
    const JobControl& control_;

    Mutex mutex_;  // held through the scheduler's commands; readers use the copy in the snapshot
    OwnReservations::ByTag byTag_ GUARDED_BY(mutex_);
};

// Also for a reservation that the caller may not see, so that its existence stays hidden.
Error unknownReservation(const std::string& name);

}  // namespace gridgate
