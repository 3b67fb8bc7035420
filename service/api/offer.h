// Who a caller is, and what the site offers them: enough to tell whether a job fits here. See api.h.
#pragma once

#include "config/settings.h"
#include "model/usage.h"
#include "service/api/call.h"

namespace gridgate {
class Cluster;
class Drains;
}  // namespace gridgate

namespace gridgate::api {

// A limit that does not apply to the caller is absent.
struct CallerLimits {
    int64_t unfinishedJobs = 0;
    int64_t submittedJobs = 0;  // in the scheduler at once; more wait in gridgate
    int64_t jobsInRequest = 0;
    int64_t sweepSize = 0;
    Bytes requestSize{};
    int64_t stagedFiles = 0;
    Bytes fileSize{};
    int64_t listeners = 0;
    std::optional<int64_t> reservations{};
    std::optional<int64_t> reservationSlots{};
    std::optional<Seconds> reservationLength{};

    static void members(auto& self, auto&& visit) {
        visit("UnfinishedJobs", self.unfinishedJobs);
        visit("SubmittedJobs", self.submittedJobs);
        visit("JobsInRequest", self.jobsInRequest);
        visit("SweepSize", self.sweepSize);
        visit("RequestSize", self.requestSize);
        visit("StagedFiles", self.stagedFiles);
        visit("FileSize", self.fileSize);
        visit("Listeners", self.listeners);
        visit("Reservations", self.reservations);
        visit("ReservationSlots", self.reservationSlots);
        visit("ReservationLength", self.reservationLength);
    }
};

struct OfferedApplication {
    std::string name{};
    std::string version{};

    static void members(auto& self, auto&& visit) {
        visit("Name", self.name);
        visit("Version", self.version);
    }
};

// The lists from `queues` on are empty for a caller who may not submit.
struct Offer {
    std::string identity{};
    std::string account{};
    Membership membership{};
    Role role = Role::User;
    Strings rights{};
    std::optional<AccountedSite> site{};  // if it has a site_name
    std::string backend{};
    bool isAccepting = false;
    bool hasReservations = false;
    std::vector<Feature> features{};  // the optional parts of JSDL that the backend honours
    CallerLimits limits{};
    Seconds retention{};
    Strings queues{};
    std::string defaultQueue{};
    Strings categories{};
    std::vector<OfferedApplication> applications{};
    Strings runtimeEnvironments{};
    Strings stagingUrls{};  // each stands for all below it; "*" for any URL
    Strings notifyUrls{};

    static void members(auto& self, auto&& visit) {
        visit("Identity", self.identity);
        visit("Account", self.account);
        Membership::members(self.membership, visit);
        visit("Role", self.role);
        visit("Rights", self.rights);
        visit("Site", self.site);
        visit("Backend", self.backend);
        visit("Accepting", self.isAccepting);
        visit("HasReservations", self.hasReservations);
        visit("JsdlFeatures", self.features);
        visit("Limits", self.limits);
        visit("Retention", self.retention);
        visit("Queues", self.queues);
        visit("DefaultQueue", self.defaultQueue);
        visit("Categories", self.categories);
        visit("Applications", self.applications);
        visit("RuntimeEnvironments", self.runtimeEnvironments);
        visit("StagingUrls", self.stagingUrls);
        visit("NotifyUrls", self.notifyUrls);
    }
};

class Offers {
public:
    Offers(const Settings& settings, System& system, const Cluster& cluster, const Drains& drains)
        : settings_(settings), system_(system), cluster_(cluster), drains_(drains) {}

    // It runs no command of the scheduler's. While that has never listed its queues, they are those of the settings.
    Offer describe(Call& call) const;

private:
    void addQueues(const Caller& caller, Offer& offer) const;

    const Settings& settings_;
    System& system_;
    const Cluster& cluster_;
    const Drains& drains_;
};

}  // namespace gridgate::api
