#include "service/folders/retention.h"

namespace gridgate {

Retention::Retention(const Settings& settings, const TimeSource& clock, Store& store, const JobTable& jobs,
                     JobRemover& remover)
    : settings_(settings),
      clock_(clock),
      store_(store),
      jobs_(jobs),
      remover_(remover),
      task_("removing old jobs",
            {.interval = std::clamp<Milliseconds>(settings.retention / 10, Milliseconds(200), Seconds(600))},
            [this] { step(); }) {}

void Retention::step() {
    std::vector<JobPtr> jobs = jobs_.all();
    remover_.recordUsageOfOldJobs(jobs);
    std::erase_if(jobs, [&](const JobPtr& job) {
        const std::optional<Time> finished = job->finished();
        return job->isMember() || !finished || (!job->isDeleting && clock_.now() - *finished < settings_.retention);
    });
    const std::vector<Leftover> leftovers = store_.loadLeftovers();
    remover_.remove(jobs);
    remover_.remove(leftovers);
    if (const int64_t old = store_.lastRemovalBefore(clock_.time() - kRemovalsKept)) store_.forgetRemovalsUpTo(old);
}

}  // namespace gridgate
