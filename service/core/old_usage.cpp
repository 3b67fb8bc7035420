#include "service/core/old_usage.h"

#include "model/error.h"

namespace gridgate {

void recordUsageOfOldJobs(const Context& context, const std::vector<JobPtr>& jobs) {
    std::vector<JobUsage> records;
    for (const JobPtr& job : jobs) {
        if (job->demand || !job->isEnded() || job->isSweep() || context.store.hasUsage(*job)) continue;
        Job whole = *job;
        whole.demand.emplace();
        try {
            const JobRequest request = context.documents.requestOf(*job);
            whole.demand = demandOf(request);
            whole.project = request.project;
        } catch (const Error& error) {
            log::warning("activity {}: its usage is recorded without its request: {}", job->id, error.what());
        }
        records.push_back(usageOf(whole));
    }
    if (!records.empty()) context.store.saveUsage(records);
}

}  // namespace gridgate
