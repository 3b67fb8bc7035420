// A reservation as a qrsub command.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"
#include "model/zone.h"

namespace gridgate::gridengine {

// How qrsub and qacct take a time.
constexpr const char* kTimeArgument = "%Y%m%d%H%M.%S";

struct ReservationCommand {
    Strings arguments;
    bool inUtc = false;  // it must be run with TZ=UTC, because the local time occurs twice
};

// Throws an Error that names the element which cannot be honoured.
ReservationCommand reservationCommand(const ReservationOrder& order, const Settings& settings, const Zone& zone);

}  // namespace gridgate::gridengine
