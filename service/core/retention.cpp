#include "service/core/retention.h"

#include "model/error.h"

namespace gridgate {

void removeExpiredJobs(const Context& context) {
    Strings expired;
    for (const JobPtr& job : context.jobs.all()) {
        if (!job->ended || context.system.now() - *job->ended < context.settings.retention) continue;
        try {
            context.folderOf(*job).remove();
            expired.push_back(job->id);
        } catch (const Error& error) {
            log::warning("activity {}: {}", job->id, error.what());
        }
    }
    if (!expired.empty()) context.jobs.remove(expired);
    for (const std::string& id : expired) log::info("activity {}: removed after its retention", id);
}

}  // namespace gridgate
