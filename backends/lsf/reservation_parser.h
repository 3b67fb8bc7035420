// Reads what brsvadd and brsvs print.
#pragma once

#include "backends/backend.h"
#include "backends/command/parsed.h"
#include "backends/lsf/formats.h"

namespace gridgate::lsf {

std::optional<std::string> parseNewReservation(std::string_view text);

// `brsvs`, with or without -w. A recurring reservation has the times of its present or next occurrence.
Parsed<SchedulerReservation> parseReservations(std::string_view text, const Calendar& calendar);

}  // namespace gridgate::lsf
