#include "service/folders/retention.h"

#include "service/jobs/job_walk.h"

namespace gridgate {
namespace {

constexpr int64_t kFewestInAStep = 1000;
constexpr int64_t kMostUnderWay = 10'000;

}  // namespace

Retention::Retention(const Settings& settings, const TimeSource& clock, Store& store, JobTable& jobs,
                     JobRemover& remover)
    : settings_(settings),
      clock_(clock),
      store_(store),
      jobs_(jobs),
      remover_(remover),
      task_("removing old jobs",
            {.interval = std::clamp<Milliseconds>(settings.retention / 10, Milliseconds(200), Seconds(600))},
            [this] { step(); }) {
    jobs.subscribe(JobTopic::Removed, [this](const auto&) {
        if (position_ > 0) task_.wake();
    });
}

// They are all done before any is removed, so that the site's usage is whole soon after an upgrade.
void Retention::recordOldJobs() {
    JobWalk walk(jobs_, {.withActive = false, .withDormant = false, .isOld = true});
    std::vector<JobPtr> some;
    while (JobPtr job = walk.next()) {
        some.push_back(std::move(job));
        if (std::ssize(some) == kFewestInAStep) remover_.recordUsageOfOldJobs(std::exchange(some, {}));
    }
    remover_.recordUsageOfOldJobs(some);
}

// A step goes on from where the last one stopped, so that jobs which cannot be removed yet keep no others waiting.
std::vector<JobPtr> Retention::nextDue() {
    const int64_t most = std::max(kFewestInAStep, kMostUnderWay - remover_.underWay());
    const Time due = toTime(clock_.now() - settings_.retention);
    JobWalk walk(jobs_, {.removableBy = due}, JobOrder::Arrival, position_);
    std::vector<JobPtr> jobs;
    for (JobPtr job; std::ssize(jobs) < most && (job = walk.next());) jobs.push_back(std::move(job));
    position_ = std::ssize(jobs) < most ? 0 : jobs.back()->sequence;
    return jobs;
}

void Retention::step() {
    recordOldJobs();
    const std::vector<Leftover> leftovers = store_.loadLeftovers();
    remover_.remove(nextDue());
    remover_.remove(leftovers);
    if (const int64_t old = store_.lastRemovalBefore(clock_.time() - kRemovalsKept)) store_.forgetRemovalsUpTo(old);
}

}  // namespace gridgate
