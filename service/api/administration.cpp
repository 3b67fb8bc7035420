#include "service/api/administration.h"

#include "service/auth/authenticator.h"
#include "service/feeds/feeds.h"
#include "service/jobs/drains.h"
#include "service/jobs/job_walk.h"

namespace gridgate::api {

Administration::Administration(const Settings& settings, const TimeSource& clock, const Gate& gate,
                               const Authenticator& authenticator, const Store& store, const JobTable& jobs,
                               const Cluster& cluster, const InfoQueries& queries, const feeds::Feeds& feeds,
                               Drains& drains, Daemon daemon)
    : settings_(settings),
      clock_(clock),
      gate_(gate),
      authenticator_(authenticator),
      store_(store),
      jobs_(jobs),
      cluster_(cluster),
      queries_(queries),
      feeds_(feeds),
      drains_(drains),
      daemon_(std::move(daemon)) {}

FactoryAttributes Administration::attributes(Call& call, bool withActivities) const {
    return call.perform(Operation::GetFactoryAttributesDocument, [&](const Caller& caller) {
        FactoryAttributes attributes{
            cluster_.capabilities(), drains_.now().isAccepting, jobs_.size(), {}, queries_.hosts().records};
        if (!withActivities) return attributes;
        JobWalk walk(jobs_, JobSearch::seenBy(caller));
        while (const JobPtr job = walk.next()) attributes.activities.push_back(job->id);
        return attributes;
    });
}

// What is drained can always be resumed, even if the site no longer has it.
void Administration::checkKnown(const DrainScope& scope, bool accepting) const {
    Draining known = accepting ? drains_.now() : Draining{};
    for (const QueueInfo& queue : offeredQueues(*cluster_.snapshot(), settings_))
        known.queues.push_back(queue.queueName);
    for (const auto& [name, vo] : settings_.vos.get()) known.vos.push_back(name);
    const auto check = [](std::string_view kind, const Strings& names, const Strings& among) {
        for (const std::string& name : names) {
            if (!isAmong(name, among))
                fail(ErrorKind::Invalid, "there is no {} {}; the site has: {}", kind, excerpt(name),
                     among.empty() ? "none" : join(among, ", "));
        }
    };
    if (cluster_.snapshot()->queues.begun) check("queue", scope.queues, known.queues);
    check("VO", scope.vos, known.vos);
}

Draining Administration::setAccepting(Call& call, bool accepting, const DrainScope& scope) const {
    return call.perform(accepting ? Operation::StartAcceptingNewActivities : Operation::StopAcceptingNewActivities,
                        [&](const Caller&) {
                            checkKnown(scope, accepting);
                            for (const std::string& part : Draining{true, scope.queues, scope.vos}.parts())
                                call.noteObject(part);
                            return drains_.change(scope, accepting);
                        });
}

Descriptor Administration::backUp(Call& call) const {
    return call.perform(Operation::BackUp, [&](const Caller&) { return store_.backUp(settings_.stateDir); });
}

ReloadReport Administration::reload(Call& call) const {
    return call.perform(Operation::Reload, [&](const Caller&) { return daemon_.reload(); });
}

std::string Administration::metrics(Call& call) const {
    return call.perform(Operation::GetMetrics, [&](const Caller&) {
        ServiceStatus status = daemon_.status();
        status.failedLogins = gate_.failedLogins();
        return feeds_.metrics(status, gate_.latencies());
    });
}

std::string Administration::glue2(Call& call, const std::string& url) const {
    return call.perform(Operation::GetGlue2, [&](const Caller&) { return feeds_.glue2(daemon_.status(), url); });
}

std::string Administration::nestedGlue2(Call& call, const std::string& url) const {
    return call.perform(Operation::GetGlue2, [&](const Caller&) { return feeds_.nestedGlue2(daemon_.status(), url); });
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
