#include "service/core/retention.h"

#include "model/error.h"

namespace gridgate {

void removeExpiredJobs(const Context& context) {
    std::vector<JobPtr> expired;
    for (const JobPtr& job : context.jobs.all()) {
        if (!job->ended || context.system.now() - *job->ended < context.settings.retention) continue;
        try {
            context.folderOf(*job).remove();
            expired.push_back(job);
        } catch (const Error& error) {
            log::warning("activity {}: {}", job->id, error.what());
        }
    }
    if (!expired.empty()) context.jobs.remove(expired);
    for (const JobPtr& job : expired) log::info("activity {}: removed after its retention", job->id);
    if (const int64_t old = context.store.lastRemoval(context.now() - kRemovalsKept))
        context.store.forgetRemovalsUpTo(old);
}

}  // namespace gridgate
