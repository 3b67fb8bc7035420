#include "service/core/retention.h"

#include "model/error.h"
#include "model/sweep_id.h"
#include "service/core/old_usage.h"

namespace gridgate {

namespace {

// Its arrays go first, since a task that starts late makes its member's folder only if it finds the array's.
void removeSweepsFolders(const Context& context, const Job& sweep) {
    Actor& owner = context.system.as(sweep.account);
    const Path above = Path(sweep.folder).parent_path();
    Strings names = owner.list(above);
    std::erase_if(names, [&](const std::string& name) { return sweepOf(name) != sweep.id; });
    std::partition(names.begin(), names.end(),
                   [](const std::string& name) { return std::ranges::count(name, '_') > 1; });
    for (const std::string& name : names) owner.remove(above / name);
}

}  // namespace

void removeExpiredJobs(const Context& context) {
    const std::vector<JobPtr> jobs = context.jobs.all();
    recordUsageOfOldJobs(context, jobs);
    std::vector<JobPtr> expired;
    for (const JobPtr& job : jobs) {
        const std::optional<Time> finished = job->finished();
        if (job->isMember() || !finished || context.system.now() - *finished < context.settings.retention) continue;
        try {
            if (job->isSweep()) removeSweepsFolders(context, *job);
            context.folderOf(*job).remove();
            expired.push_back(job);
            if (!job->isSweep()) continue;
            for (const std::string& id : partsOf(*job)) expired.push_back(context.jobs.find(id));
        } catch (const Error& error) {
            log::warning("activity {}: {}", job->id, error.what());
        }
    }
    if (!expired.empty()) context.jobs.remove(expired);
    for (const JobPtr& job : expired) {
        if (!job->isMember()) log::info("activity {}: removed after its retention", job->id);
    }
    if (const int64_t old = context.store.lastRemovalBefore(context.now() - kRemovalsKept))
        context.store.forgetRemovalsUpTo(old);
}

}  // namespace gridgate
