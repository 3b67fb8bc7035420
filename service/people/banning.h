// Bans people from a site, and takes away what they have running. It checks no rights. Threads may share it.
//
// In personal mode each function throws an Unsupported Error.
#pragma once

#include "service/auth/site_authenticator.h"
#include "service/control/job_control.h"
#include "service/delegation/delegations.h"
#include "service/views/change_feed.h"

namespace gridgate {

class Banning {
public:
    Banning(const TimeSource& clock, Authenticator& authenticator, const JobTable& jobs, const JobControl& control,
            Delegations& delegations, ChangeFeed& feed)
        : clock_(clock),
          authenticator_(authenticator),
          jobs_(jobs),
          control_(control),
          delegations_(delegations),
          feed_(feed) {}

    // The ban is stored first, so if the rest is cut short, the same order completes it.
    Ban ban(const BanOrder& order, const Caller& admin) const;

    // Throws a NotFound Error if there is no ban of that name, or only one in auth.bans.
    void unban(const std::string& name) const;

    std::vector<Ban> all() const { return site().bans().all(); }

private:
    SiteAuthenticator& site() const;

    const TimeSource& clock_;
    Authenticator& authenticator_;
    const JobTable& jobs_;
    const JobControl& control_;
    Delegations& delegations_;
    ChangeFeed& feed_;
};

}  // namespace gridgate
