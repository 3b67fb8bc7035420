// The operations on the service as a whole: what it offers, how it is doing, whether it takes jobs, its backup and its
// settings. See api.h.
#pragma once

#include "config/settings.h"
#include "service/api/call.h"
#include "service/records/service_status.h"
#include "system/descriptor.h"

namespace gridgate {
class Cluster;
class InfoQueries;
class Drains;
class JobTable;
class Store;
namespace feeds {
class Feeds;
}
}  // namespace gridgate

namespace gridgate::api {

struct FactoryAttributes {
    const Capabilities& capabilities;
    bool isAccepting;
    size_t allActivities;  // everyone's
    Strings activities;    // the ids of those that the caller may see, if they were asked for
    std::vector<HostInfo> hosts;
};

struct Pass {
    std::string text;
    Time expires;
};

// What only the daemon can do, since it has all the parts.
struct Daemon {
    std::function<ServiceStatus()> status;
    std::function<ReloadReport()> reload;
};

class Administration {
public:
    Administration(const Settings& settings, const TimeSource& clock, const Gate& gate,
                   const Authenticator& authenticator, const Store& store, const JobTable& jobs, const Cluster& cluster,
                   const InfoQueries& queries, const feeds::Feeds& feeds, Drains& drains, Daemon daemon);

    FactoryAttributes attributes(Call& call, bool withActivities) const;

    // To stop taking new jobs and reservations, or start again. Jobs that were already accepted still run. It outlasts
    // a restart. Gives all that is drained afterwards.
    Draining setAccepting(Call& call, bool accepting, const DrainScope& scope = {}) const;

    // A copy of the store, to be read to its end.
    Descriptor backUp(Call& call) const;

    // If a file is bad, it throws, and nothing has changed.
    ReloadReport reload(Call& call) const;

    // In Prometheus's text format. It answers even while the scheduler cannot be read.
    std::string metrics(Call& call) const;

    // `url` is the service's public address. Throws an Unavailable Error if the hosts have never been listed.
    std::string glue2(Call& call, const std::string& url) const;

    // The same as ARC's clients want it. `url` is the address of that interface.
    std::string nestedGlue2(Call& call, const std::string& url) const;

    // The dashboard's files hold no data, so this only checks that the caller may read.
    static void openDashboard(Call& call);

    // A pass that lets a browser read for twelve hours. Nothing at a site, which has no passes.
    std::optional<Pass> issuePass(Call& call) const;

    // For /healthz. This is the one thing that anyone may ask, so it takes no Call, and is not audited.
    Troubles troubles() const { return daemon_.status().troubles; }

private:
    void checkKnown(const DrainScope& scope, bool accepting) const;

    const Settings& settings_;
    const TimeSource& clock_;
    const Gate& gate_;
    const Authenticator& authenticator_;
    const Store& store_;
    const JobTable& jobs_;
    const Cluster& cluster_;
    const InfoQueries& queries_;
    const feeds::Feeds& feeds_;
    Drains& drains_;
    const Daemon daemon_;
};

}  // namespace gridgate::api
