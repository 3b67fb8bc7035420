// A reservation as an llmkres command. docs/loadleveler.md has the mapping.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"
#include "model/zone.h"

namespace gridgate::loadleveler {

// The step of a needs file is named this and the reservation's tag.
constexpr std::string_view kNeedsPrefix = "ggr_";

struct ReservationCommand {
    Strings arguments;
    bool inUtc = false;     // its start is one that the zone's clocks show twice, so it must run with TZ=UTC
    std::string needsFile;  // the text of the file after -f, if there is one
};

// `needsPath` is where the needs file will be.
ReservationCommand reservationCommand(const ReservationOrder& order, const Settings& settings, const Zone& zone,
                                      const std::string& needsPath);

ChangeCommand changeCommand(const Alteration& alteration, const Settings& settings, const Zone& zone);

}  // namespace gridgate::loadleveler
