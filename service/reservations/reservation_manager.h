// Makes, changes and cancels reservations while the caller waits. Threads may share it, and it makes or changes one at
// a time. Every failure is thrown as an Error.
//
// As with jobs, the intent is stored before each command. If the command's outcome is unknown, or the service crashes,
// the intent stays, and each poll of the cluster tries to settle it. A reservation that fits an open intent is adopted.
// A change that has taken effect is kept, and one that has taken effect in part is undone. An intent that nothing has
// come of for ten minutes is dropped.
//
// Changes are in reservation_changes.cpp, and the searches for room in reservation_search.cpp.
#pragma once

#include "service/control/job_control.h"
#include "service/records/caller.h"
#include "service/reservations/planner.h"
#include "service/views/info_queries.h"
#include "system/mutex.h"
#include "xml/element.h"

namespace gridgate {

// How long a command that timed out is given to take effect after all.
constexpr Seconds kIntentLifetime(600);

class ReservationManager {
public:
    // Gives the accounts that an identity's jobs may run as.
    using AccountsOf = std::function<std::set<std::string>(const std::string& identity)>;

    ReservationManager(const Settings& settings, System& system, Store& store, const JobTable& jobs, JobWaits& waits,
                       Cluster& cluster, const InfoQueries& queries, const JobControl& control, const Drains& drains,
                       AccountsOf accountsOf);

    // Tries the start times and sizes that the ARDL allows, and gives what was really granted. If the caller has used
    // the idempotency key for the same request before, it gives that reservation. A refusal for lack of room names the
    // next window. An Unavailable Error says whether the reservation may have been made all the same.
    ReservationInfo create(const Caller& caller, const xml::Element& definition, const std::string& key);

    // The same for a job that is about to be stored. Lapses gives it back once that job has ended, or never came.
    ReservationInfo createFor(const std::string& job, const Caller& caller, const ReservationRequest& request,
                              const std::string& key);

    // The first command that create() would run, as text.
    std::string preview(const Caller& caller, const xml::Element& definition) const;

    // When it would fit. What the span leaves open comes from the document's own times.
    Availability availability(const xml::Element& definition, const Span& span) const;

    // The reservation as the last poll showed it, and as a fresh poll shows it, whoever owns it.
    ReservationInfo current(const std::string& name) const;
    ReservationInfo lookUp(const std::string& name);

    // The caller must own the reservation. After a refusal it is as it was.
    ReservationInfo change(const Caller& caller, const std::string& name, const ReservationChange& change);

    // The caller must own the reservation. This is refused while jobs use it or wait for it. With `force` those jobs
    // are cancelled instead, provided that they are all the caller's. A reservation that is over is left as it is.
    ReservationInfo cancel(const Caller& caller, ReservationInfo info, bool force);

    // Whether the reservation is provisional and its time is up. From then on it cannot be confirmed.
    bool hasLapsed(const std::string& tag);

private:
    // A reservation's terms, in which the start and the end are fixed.
    struct Terms {
        ReservationRequest request;
        Strings standIns;

        Interval window() const { return {request.window.start.value(), request.window.end.value()}; }
    };

    ReservationInfo make(const Caller& caller, const xml::Element& definition, Reservation reservation);
    void checkQueue(const std::string& queue, const Caller& caller) const;
    Strings standInsFor(const ReservationRequest& request, const std::string& owner) const;
    ReservationOrder orderFor(const Reservation& reservation, ReservationRequest request, const Strings& standIns,
                              Interval window) const;
    std::optional<ReservationInfo> repeatOf(const Reservation& again, const ReservationRequest& request)
        REQUIRES(mutex_);
    Result<ReservationInfo> search(Reservation reservation, const ReservationRequest& request,
                                   const std::vector<Interval>& windows) REQUIRES(mutex_);
    Status attempt(Reservation& reservation, const ReservationOrder& order, const Backend::Reservations& before)
        REQUIRES(mutex_);
    const ReservationInfo* findFor(const Reservation& intent, const Backend::Reservations& listing) const
        REQUIRES(mutex_);
    bool adoptFrom(const Backend::Reservations& listing, Reservation& intent) REQUIRES(mutex_);
    void grant(Reservation& reservation, ReservationInfo granted) REQUIRES(mutex_);
    void takeBackIfTooLarge(const Caller& caller, const ReservationInfo& granted, const std::string& tag)
        REQUIRES(mutex_);

    // In reservation_search.cpp.
    std::set<Time> likelyStarts(const ReservationRequest& request) const;
    std::string nextWindowFor(const ReservationRequest& request, Interval refused, const std::string& without = "");

    // In reservation_changes.cpp.
    Reservation changeable(const std::string& name) const REQUIRES(mutex_);
    void confirm(const std::string& name);
    void changeTerms(const Caller& caller, const std::string& name, const ReservationChange& change);
    Terms termsOf(const Reservation& own) const;
    Terms termsAfter(const Reservation& own, const ReservationChange& change) const;
    Status carryOut(const Caller& caller, Reservation& own, const Terms& wanted, const Backend::Reservations& listing)
        REQUIRES(mutex_);
    Alteration alterationOf(const Reservation& own, const ReservationInfo& present, const Terms& from,
                            const Terms& to) const;
    Status undo(const Alteration& back);
    Status remake(const Caller& caller, Reservation& own, Terms wanted) REQUIRES(mutex_);
    Status conclude(Reservation& own, const Status& result) REQUIRES(mutex_);
    bool settleChange(Reservation& own, const Backend::Reservations& listing, bool mayStillLand) REQUIRES(mutex_);
    void adopt(Reservation& own, const Terms& terms, const ReservationInfo& listed) REQUIRES(mutex_);
    void restoreIfRemoved(Reservation& own) REQUIRES(mutex_);

    void save(Reservation& reservation) REQUIRES(mutex_);
    void drop(const std::string& tag) REQUIRES(mutex_);
    void publish() const REQUIRES(mutex_);

    void tidy();
    std::vector<JobInfo> jobsIn(const std::string& name) const;
    void clearJobsFrom(const Caller& caller, const std::string& name, bool force) const;
    Planner planner(const std::string& without = "") const {
        return {settings_, cluster_, jobs_, system_.time(), without};
    }

    const Settings& settings_;
    System& system_;
    Store& store_;
    const JobTable& jobs_;
    JobWaits& waits_;
    Cluster& cluster_;
    const InfoQueries& queries_;
    const JobControl& control_;
    const Drains& drains_;
    const AccountsOf accountsOf_;

    Mutex mutex_;  // held through the scheduler's commands; readers use the copy in the snapshot
    OwnReservations::ByTag byTag_ GUARDED_BY(mutex_);
};

// Also for a reservation that the caller may not see, so that its existence stays hidden.
Error unknownReservation(const std::string& name);

}  // namespace gridgate
