#include "service/cluster/checked_control.h"

namespace gridgate {

ListingIndex::ListingIndex(const Backend& backend, const Backend::Jobs& listing) : backend_(backend) {
    for (const SchedulerJob& listed : listing) byKey_.emplace(backend.jobKey(listed.info.jobId), &listed);
}

const SchedulerJob* ListingIndex::find(const Job& job) const {
    const SchedulerJob* found = nullptr;
    for (auto [at, end] = byKey_.equal_range(backend_.jobKey(job.nativeId)); at != end; ++at) {
        const SchedulerJob* listed = at->second;
        if (!listed->isStill(job.id, job.account)) continue;
        if (found == nullptr || std::pair(isAlive(listed), listed) > std::pair(isAlive(found), found)) found = listed;
    }
    return found;
}

std::vector<std::optional<Status>> checkedControl(Backend& backend, JobAction action, const std::vector<JobPtr>& jobs) {
    std::map<std::string, std::vector<size_t>> byAccount;
    for (size_t i = 0; i < jobs.size(); ++i) byAccount[jobs[i]->account].push_back(i);

    std::vector<std::optional<Status>> answers(jobs.size());
    std::optional<Status> outage;
    for (const auto& [account, places] : byAccount) {
        Strings ids;
        for (const size_t i : places) ids.push_back(jobs[i]->nativeId);
        const Result<Backend::Jobs> listed = outage ? Result<Backend::Jobs>(*outage) : backend.lookUp(account, ids);
        if (!listed.done() && listed.scope == Scope::Scheduler) outage = Status(listed);

        const ListingIndex index(backend, listed.value);
        std::vector<size_t> asked;
        std::vector<JobHandle> handles;
        for (const size_t i : places) {
            if (!listed.done()) answers[i] = {Verdict::TryAgain, listed.reason, listed.scope};
            if (!isAlive(index.find(*jobs[i]))) continue;
            asked.push_back(i);
            handles.push_back({jobs[i]->nativeId, account});
        }
        if (handles.empty()) continue;
        const std::vector<Status> results = backend.control(action, handles);
        for (size_t i = 0; i < asked.size(); ++i) answers[asked[i]] = results.at(i);
    }
    return answers;
}

}  // namespace gridgate
