// A reservation as a brsvadd command.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"
#include "model/zone.h"

namespace gridgate::lsf {

// A reservation's name, which is also its id, is this and its tag.
constexpr std::string_view kReservationPrefix = "gg_";

// LSF books slots in whole periods of this length, and takes no shorter reservation.
constexpr Seconds kReservationPeriod = std::chrono::minutes(10);

Strings reservationCommand(const ReservationOrder& order, const LsfSettings& settings, const Zone& zone);

std::vector<ChangeCommand> changeCommands(const Alteration& alteration, const LsfSettings& settings, const Zone& zone);

}  // namespace gridgate::lsf
