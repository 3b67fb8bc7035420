// The operations that tell how the cluster and its jobs are doing. See api.h. None of them changes anything, or runs a
// command of the scheduler's. A user is told only of their own jobs.
#pragma once

#include "model/health.h"
#include "service/api/call.h"
#include "service/api/info_renderer.h"

namespace gridgate {
class Drains;
class Store;
namespace health {
class Reporter;
}
}  // namespace gridgate

namespace gridgate::api {

class Monitoring {
public:
    Monitoring(Store& store, const InfoQueries& queries, const health::Reporter& reporter, const Drains& drains)
        : store_(store), reporter_(reporter), drains_(drains), renderer_(queries) {}

    // One of the four Info lists. It comes as text, so that all who ask for the same list can share one copy.
    ListText list(Call& call, const ListRequest& request) const;

    UsagePage usage(Call& call, const UsageQuery& query) const;

    // `id` is an activity's, or the scheduler's id of a job that it lists.
    Explanation explain(Call& call, const std::string& id) const;
    EventLog events(Call& call, const std::string& id) const;

    HealthSummary health(Call& call) const;

private:
    Store& store_;
    const health::Reporter& reporter_;
    const Drains& drains_;
    mutable InfoRenderer renderer_;
};

}  // namespace gridgate::api
