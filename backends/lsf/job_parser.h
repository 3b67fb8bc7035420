// Reads what bsub and bjobs print.
#pragma once

#include "backends/backend.h"
#include "backends/command/parsed.h"
#include "backends/lsf/formats.h"

namespace gridgate::lsf {

// "123", or "123[4]" for an element of an array. Never 0, which to bkill means all of the account's jobs.
bool isJobId(std::string_view text);

std::optional<std::string> parseSubmission(std::string_view text);

// For bjobs -o. The first fix packs have no rsvid.
std::string jobFields(bool withReservation);

// One record of bjobs -o, by its headings. Nothing if it has no id or state.
std::optional<SchedulerJob> jobIn(const Fields& record, const Calendar& calendar);

// `bjobs -json`. Output that was cut short has no records at all.
Parsed<SchedulerJob> parseJobs(std::string_view text, const Calendar& calendar);

}  // namespace gridgate::lsf
