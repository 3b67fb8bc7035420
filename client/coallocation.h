// Books one reservation at several sites, for the same time, at all of them or at none.
//
// Each booking is provisional until all have been granted, and only then confirmed. So a client that dies before that
// leaves bookings that lapse by themselves. One that dies among the confirmations leaves some that do not. The client
// stores nothing: each booking's idempotency key starts with the user's, by which the same command finds them again.
#pragma once

#include "client/service.h"
#include "client/sites.h"

namespace gridgate::client {

// How a repeat of the same command is known.
struct Repetition {
    std::string key;       // may be empty
    bool hasTimesFromNow;  // such as +2h
};

// Gives the reservations in the order of the sites. If the request is itself provisional, they are left unconfirmed.
// A failure is thrown as an Error, which says whether anything is left booked.
std::vector<ReservationInfo> reserveAtAll(const Addresses& sites, const ReservationRequest& request,
                                          const Repetition& repetition);

}  // namespace gridgate::client
