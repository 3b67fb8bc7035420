// From a request to what a backend is given, with the checks that every backend shares.
// Each function throws an Error that names the elements which cannot be honoured.
#pragma once

#include "backends/backend.h"
#include "config/settings.h"

namespace gridgate {

// Applies the site's rules.
Launch checkedLaunch(Launch launch, const Settings& settings, const Capabilities& capabilities);

// For a launch that has been checked, or an array of them.
Submission submissionOf(Launch launch, const Translator& translator);

// Both steps.
Submission translateJob(Launch launch, const Settings& settings, const Translator& translator);

const ReservationAbility& reservationAbility(const Capabilities& capabilities);
const ReservationAbility& checkReservation(const ReservationRequest& request, const Capabilities& capabilities);

// Dry runs: the text that would be submitted, with placeholders for the id and folder, and the first attempt
// that would be made at a reservation.
std::string sweepHeading(int64_t members);  // goes before the first member's text
std::string previewJob(Launch launch, const Settings& settings, const Translator& translator);
std::string previewJob(const JobRequest& request, const Account& account, const KnownHosts& hosts,
                       const Settings& settings, const Translator& translator);
std::string previewReservation(const ReservationRequest& asked, const Account& account, const KnownHosts& hosts,
                               Time now, const Translator& translator);

}  // namespace gridgate
