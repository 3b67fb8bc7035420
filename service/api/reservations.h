// The operations on reservations. See api.h. Those that book or cancel wait for the scheduler's answer.
#pragma once

#include "service/api/activities.h"

namespace gridgate {
class ReservationManager;
class ReservationRights;
}  // namespace gridgate

namespace gridgate::api {

class Reservations {
public:
    Reservations(const Cluster& cluster, const ReservationRights& rights, ReservationManager& manager)
        : cluster_(cluster), rights_(rights), manager_(manager) {}

    // Gives what the scheduler has granted. If the caller has used the idempotency key for the same request before, it
    // gives that reservation. `key` may be empty.
    ReservationInfo create(Call& call, const xml::Element& definition, const std::string& key) const;

    // The command that create() would run first. It reserves nothing.
    Translation translate(Call& call, const xml::Element& definition) const;

    // As the last poll showed it. To a stranger it is unknown.
    ReservationInfo read(Call& call, const std::string& name) const;

    // When it would fit. This books nothing, and runs no command of the scheduler's.
    Availability availability(Call& call, const xml::Element& definition, const Span& span) const;

    // Only its owner or an admin may change a reservation. After a refusal it is as it was.
    ReservationInfo change(Call& call, const std::string& name, const ReservationChange& change) const;

    // Only its owner or an admin may cancel a reservation, and to a stranger it is unknown. One that jobs use is
    // refused, unless `force` has those jobs cancelled too.
    ReservationInfo cancel(Call& call, const std::string& name, bool force) const;

private:
    void requireOwner(const Caller& caller, const ReservationInfo& reservation, std::string_view verb) const;

    const Cluster& cluster_;
    const ReservationRights& rights_;
    ReservationManager& manager_;
};

}  // namespace gridgate::api
