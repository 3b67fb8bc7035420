// Everything that a caller can do, whatever protocol they speak.
//
// Each operation is written once, in this folder. It takes a Call, checks the caller's rights, and is audited. A front
// end only reads a request into an operation's arguments, and writes the result or the Error in its own format. It can
// include nothing below this folder except the records, so it has no way round those checks.
//
// Threads may share all of it. An operation that fails as a whole throws an Error.
#pragma once

#include "service/api/activities.h"
#include "service/api/administration.h"
#include "service/api/browsing.h"
#include "service/api/files.h"
#include "service/api/following.h"
#include "service/api/monitoring.h"
#include "service/api/offer.h"
#include "service/api/people.h"
#include "service/api/reservations.h"
#include "service/api/runs.h"

namespace gridgate::api {

struct Api {
    Gate& gate;
    const Activities& activities;
    const Runs& runs;
    const Files& files;
    const Reservations& reservations;
    const Monitoring& monitoring;
    const Following& following;
    const Offers& offers;
    const Administration& administration;
    const People& people;
    const Browsing& browsing;
};

}  // namespace gridgate::api
