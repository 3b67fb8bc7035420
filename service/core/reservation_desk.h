// Makes and cancels reservations while the caller waits, one at a time. The intent is stored before each command.
// Threads may share it. Refusals are thrown as Error.
#pragma once

#include "service/core/caller.h"
#include "service/core/job_control.h"
#include "service/core/monitor.h"
#include "xml/element.h"

namespace gridgate {

class ReservationDesk {
public:
    ReservationDesk(const Context& context, const Monitor& monitor, const JobControl& control);

    // Gives what was really granted. With a key that the caller has used for the same request, gives that.
    ReservationInfo create(const Caller& caller, const xml::Element& definition, const std::string& key);

    // Refused while jobs use the reservation or wait for it, unless forced; they are then cancelled.
    ReservationInfo cancel(const Caller& caller, const std::string& name, bool force);

    // The first command that would be run.
    std::string preview(const Caller& caller, const xml::Element& definition) const;

    // Settles intents that a crash or a timeout left open, and drops what is past its retention.
    void tidy();

private:
    // These need the mutex.
    std::optional<ReservationInfo> repeatOf(const Caller& caller, const ReservationRequest& request,
                                            const std::string& key);
    ReservationInfo search(Reservation reservation, const Account& account, const ReservationRequest& request);
    Status attempt(Reservation& reservation, const ReservationOrder& order, const Backend::Reservations& before);
    const ReservationInfo* findFor(const Reservation& intent, const Backend::Reservations& listing) const;
    bool adoptFrom(const Backend::Reservations& listing, Reservation& intent);
    void grant(Reservation& reservation, ReservationInfo granted);
    void takeBackIfTooLarge(const Caller& caller, const ReservationInfo& granted, const std::string& tag);
    void save(Reservation& reservation);
    void drop(const std::string& tag);
    void publish() const;

    void clearJobsFrom(const Caller& caller, const std::string& name, bool force) const;
    ReservationInfo current(const std::string& name) const;
    std::set<Time> knownEnds() const;

    const Context& context_;
    const Monitor& monitor_;
    const JobControl& control_;
    std::mutex mutex_;
    OwnReservations::ByTag byTag_;
};

}  // namespace gridgate
