// A reservation as a pbs_rsub command, which must run with TZ=UTC.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate::pbs {

// With the tag, this is the reservation's name.
constexpr std::string_view kReservationPrefix = "gg_";

// Whether gridgate must name the hosts, and so needs a list of them.
bool needsChosenHosts(const ReservationOrder& order);

// How long the scheduler is given to decide.
Seconds timeToDecide(const Settings& settings);

// Nothing if the CPUs that other reservations take leave too few on the hosts that it may have.
std::optional<Strings> reservationCommand(const ReservationOrder& order, const Settings& settings,
                                          const std::map<std::string, int64_t>& takenCpus = {});

ChangeCommand changeCommand(const Alteration& alteration, const Settings& settings);

}  // namespace gridgate::pbs
