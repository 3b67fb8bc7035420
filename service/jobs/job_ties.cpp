#include "service/jobs/job_ties.h"

namespace gridgate {

void JobTies::note(const JobUpdate& update) {
    const auto& [before, after] = update;
    const Job& job = after ? *after : *before;
    if (job.delegation) {
        const int users = (after && !after->isEnded() ? 1 : 0) - (before && !before->isEnded() ? 1 : 0);
        if ((delegations_[*job.delegation] += users) == 0) delegations_.erase(*job.delegation);
    }
    if (!job.ties) return;

    const int change = (after && after->needsEarlierJobs() ? 1 : 0) - (before && before->needsEarlierJobs() ? 1 : 0);
    for (const std::string& id : change == 0 ? Strings() : job.ties->dependencies()) {
        const std::string whole = MemberId::isOne(id) ? sweepOf(id) : id;
        if ((needs_[whole] += change) == 0) needs_.erase(whole);
    }
}

std::string whyBlocked(const Job& job, const std::function<JobPtr(const std::string&)>& find) {
    const Ties& ties = *job.ties;
    for (const Strings* ids : {&ties.after, &ties.afterAny}) {
        for (const std::string& id : *ids) {
            const JobPtr other = find(id);
            if (!other || other->isEnded()) continue;
            const int64_t count = std::ssize(ties.after) + std::ssize(ties.afterAny);
            return fmt::format("waiting for {}{} to {}{}", id,
                               other->name.empty() ? "" : " (" + excerpt(other->name) + ")",
                               ids == &ties.after ? "succeed" : "end",
                               count > 1 ? fmt::format(", of the {} jobs that it depends on", count) : "");
        }
    }
    if (!ties.maxRunning) return "the jobs that it depends on have just ended";
    return fmt::format("waiting for its turn, since at most {} of its sweep may be queued, held or running",
                       counted(*ties.maxRunning, "member"));
}

}  // namespace gridgate
