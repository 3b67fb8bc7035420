#include "service/api/monitoring.h"

#include "service/health/reporter.h"
#include "service/jobs/drains.h"

namespace gridgate::api {

ListText Monitoring::list(Call& call, const ListRequest& request) const {
    constexpr std::pair<InfoKind, Operation> kOperations[] = {{InfoKind::hosts, Operation::GetHostInfo},
                                                              {InfoKind::jobs, Operation::GetJobInfo},
                                                              {InfoKind::queues, Operation::GetQueueInfo},
                                                              {InfoKind::reservations, Operation::GetReservationInfo}};
    return call.perform(lookUp(kOperations, request.kind).value(),
                        [&](const Caller& caller) { return renderer_.render(caller, request); });
}

UsagePage Monitoring::usage(Call& call, const UsageQuery& query) const {
    return call.perform(Operation::GetUsage, [&](const Caller& caller) { return store_.usage(query, caller); });
}

Explanation Monitoring::explain(Call& call, const std::string& id) const {
    return call.perform(Operation::ExplainActivity, [&](const Caller& caller) {
        call.noteObject(id);
        return reporter_.explain(caller, id);
    });
}

EventLog Monitoring::events(Call& call, const std::string& id) const {
    return call.perform(Operation::GetActivityEvents, [&](const Caller& caller) {
        call.noteObject(id);
        return reporter_.events(caller, id);
    });
}

HealthSummary Monitoring::health(Call& call) const {
    return call.perform(Operation::GetHealth, [&](const Caller& caller) {
        HealthSummary summary = reporter_.summary(caller);
        summary.draining = drains_.now().parts();
        return summary;
    });
}

}  // namespace gridgate::api
