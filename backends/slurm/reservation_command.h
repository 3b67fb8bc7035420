// A reservation as an scontrol command. docs/slurm.md has the mapping.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate::slurm {

// A reservation's name is this and its tag.
constexpr std::string_view kReservationPrefix = "gg_";

// Slurm finds a number of CPUs by itself, but cannot choose among some hosts, or by what they are like.
bool needsChosenHosts(const ReservationOrder& order);

// To be run with TZ=UTC. Hosts that are `busy` in the window are chosen last.
Strings reservationCommand(const ReservationOrder& order, const Settings& settings,
                           const std::set<std::string>& busy = {});

ChangeCommand changeCommand(const Alteration& alteration);

}  // namespace gridgate::slurm
