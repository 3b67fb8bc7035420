// Picks the site for a submission that may go to several.
#pragma once

#include "client/service.h"
#include "client/sites.h"

namespace gridgate::client {

// Asks all the sites at the same time. Gives the one that can run the job and should start it soonest, and tells the
// user why. Between equals, that is the one with the fewest jobs waiting, and then the first. Throws Error if none can.
//
// A job with a key must go where that key has gone before, or it would run twice. So with `hasKey`, a site that cannot
// be asked is an Error too, unless another has the job.
ServiceAddress chooseSite(const Addresses& sites, const std::function<StartEstimate(Service&)>& estimate, bool hasKey);

}  // namespace gridgate::client
