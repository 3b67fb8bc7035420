#include "service/api/administration.h"

#include "service/auth/authenticator.h"
#include "service/feeds/feeds.h"
#include "service/intake/intake.h"

namespace gridgate::api {

Administration::Administration(const TimeSource& clock, const Gate& gate, const Authenticator& authenticator,
                               const JobTable& jobs, const Cluster& cluster, const InfoQueries& queries,
                               const feeds::Feeds& feeds, Intake& intake, std::function<ServiceStatus()> status)
    : clock_(clock),
      gate_(gate),
      authenticator_(authenticator),
      jobs_(jobs),
      cluster_(cluster),
      queries_(queries),
      feeds_(feeds),
      intake_(intake),
      status_(std::move(status)) {}

FactoryAttributes Administration::attributes(Call& call, bool withActivities) const {
    return call.perform(Operation::GetFactoryAttributesDocument, [&](const Caller& caller) {
        FactoryAttributes attributes{
            cluster_.capabilities(), intake_.isAccepting(), jobs_.size(), {}, queries_.hosts().records};
        if (!withActivities) return attributes;
        for (const JobPtr& job : jobs_.all(caller)) attributes.activities.push_back(job->id);
        return attributes;
    });
}

void Administration::setAccepting(Call& call, bool accepting) const {
    call.perform(accepting ? Operation::StartAcceptingNewActivities : Operation::StopAcceptingNewActivities,
                 [&](const Caller&) { intake_.setAccepting(accepting); });
}

std::string Administration::metrics(Call& call) const {
    return call.perform(Operation::GetMetrics,
                        [&](const Caller&) { return feeds_.metrics(status_(), gate_.latencies()); });
}

std::string Administration::glue2(Call& call, const std::string& url) const {
    return call.perform(Operation::GetGlue2, [&](const Caller&) { return feeds_.glue2(status_(), url); });
}

void Administration::openDashboard(Call& call) {
    call.perform(Operation::OpenDashboard, [](const Caller&) {});
}

std::optional<Pass> Administration::issuePass(Call& call) const {
    return call.perform(Operation::IssuePass, [&](const Caller&) {
        const Time expires = clock_.time() + std::chrono::hours(12);
        const std::optional<std::string> text = authenticator_.issuePass(expires);
        return text ? std::optional(Pass{*text, expires}) : std::nullopt;
    });
}

}  // namespace gridgate::api
