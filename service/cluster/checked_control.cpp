#include "service/cluster/checked_control.h"

#include <thread>

namespace gridgate {
namespace {

using namespace std::chrono_literals;

// Several schedulers only pass the order on, and carry it out a moment later.
constexpr Milliseconds kPausesBeforeLooks[] = {0ms, 250ms, 750ms, 2s, 3s, 4s};

// The phase from which each action takes a job.
constexpr std::pair<JobAction, Phase> kStartingPhases[] = {{JobAction::Hold, Phase::Queued},
                                                           {JobAction::Release, Phase::Held},
                                                           {JobAction::Suspend, Phase::Running},
                                                           {JobAction::Resume, Phase::Suspended}};

// A job that has been let go may have moved further on by the time that it is looked at.
Status effectOf(JobAction action, const SchedulerJob* listed) {
    const std::optional<Phase> phase = listed != nullptr ? std::optional(listed->phase) : std::nullopt;
    const bool isUnmoved = phase == lookUp(kStartingPhases, action);
    const bool letsGo = action == JobAction::Release || action == JobAction::Resume;
    if (letsGo ? !isUnmoved : hasTakenEffect(action, phase)) return {};
    if (!isAlive(listed)) return {Verdict::Refused, "it has ended meanwhile"};

    const JobInfo& info = listed->info;
    const std::string why = info.dependencies.empty() || contains(info.reason, info.dependencies)
                                ? excerpt(info.reason, 400)
                                : "it depends on " + info.dependencies;
    // A hold on a job that has just started is for JobControl to undo.
    if (action == JobAction::Hold && !isUnmoved) return {};
    return {
        isUnmoved ? Verdict::TryAgain : Verdict::Refused,
        fmt::format("the scheduler took the request, but {} {}{}{}", isUnmoved ? "it is still" : "it is now",
                    phase == Phase::Held ? "held" : lowerCase(nameOf(info.jobStatus)), why.empty() ? "" : ": ", why)};
}

}  // namespace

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

std::vector<std::optional<Status>> confirmedControl(Backend& backend, JobAction action,
                                                    const std::vector<JobPtr>& jobs) {
    std::vector<std::optional<Status>> answers = checkedControl(backend, action, jobs);
    std::map<std::string, std::vector<size_t>> unconfirmed;  // by account
    for (size_t i = 0; i < jobs.size(); ++i) {
        if (answers[i] && answers[i]->done()) unconfirmed[jobs[i]->account].push_back(i);
    }
    for (const Milliseconds pause : kPausesBeforeLooks) {
        if (unconfirmed.empty()) break;
        std::this_thread::sleep_for(pause);
        for (auto& [account, places] : unconfirmed) {
            Strings ids;
            for (const size_t i : places) ids.push_back(jobs[i]->nativeId);
            const Result<Backend::Jobs> listed = backend.lookUp(account, ids);
            const ListingIndex index(backend, listed.value);
            // If the scheduler cannot be asked, the last word on each job stands.
            std::erase_if(places, [&](size_t i) {
                if (!listed.done()) return true;
                Status& answer = answers[i].emplace(effectOf(action, index.find(*jobs[i])));
                if (answer.verdict != Verdict::TryAgain) return true;
                answer.verdict = Verdict::Refused;
                return false;
            });
        }
        std::erase_if(unconfirmed, [](const auto& each) { return each.second.empty(); });
    }
    return answers;
}

}  // namespace gridgate
