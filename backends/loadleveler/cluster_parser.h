// Reads what llstatus, llclass, llmkres and llqres print.
#pragma once

#include "backends/backend.h"
#include "backends/command/parsed.h"
#include "config/settings.h"
#include "model/zone.h"

namespace gridgate::loadleveler {

const Strings& machineCodes();

// `llstatus -r`, with those codes.
Parsed<HostInfo> parseMachines(std::string_view text, const LoadLevelerSettings& settings);

// `llstatus -R` and `llstatus -l`. What they leave out stays as it is.
void addConsumables(std::string_view text, std::vector<HostInfo>& hosts);
void addMachineDetails(std::string_view text, std::vector<HostInfo>& hosts);

// `llclass -l`
Parsed<QueueInfo> parseClasses(std::string_view text, const LoadLevelerSettings& settings);

// `llmkres`. Nothing if it is not clear which id is the new one.
std::optional<std::string> parseNewReservation(std::string_view text);

// `llqres -l`
Parsed<SchedulerReservation> parseReservations(std::string_view text, const Zone& zone);

}  // namespace gridgate::loadleveler
