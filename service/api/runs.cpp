#include "service/api/runs.h"

#include "service/control/job_control.h"
#include "service/intake/intake.h"
#include "service/jobs/job_walk.h"
#include "service/views/job_listing.h"

namespace gridgate::api {
namespace {

std::optional<std::string> whyNotRestarted(const Job& job, const JobRequest& request) {
    if (activityStateOf(job) != ActivityState::Failed)
        return "only a job that has failed can be, and " + presentState(job);
    if (job.rerunsSoFar() < request.arc.restarts) return std::nullopt;
    if (request.arc.restarts == 0) return "its description has no Rerun above 0";
    return fmt::format("its Rerun of {} has been used up", request.arc.restarts);
}

}  // namespace

Runs::Runs(const JobTable& jobs, JobDocuments& documents, const Cluster& cluster, const JobLister& lister,
           Intake& intake, const JobControl& control, const Delegations& delegations)
    : jobs_(jobs),
      documents_(documents),
      cluster_(cluster),
      lister_(lister),
      intake_(intake),
      control_(control),
      delegations_(delegations) {}

// All the runs have one owner.
std::vector<JobPtr> Runs::visibleRuns(const Caller& caller, const std::string& id) const {
    std::vector<JobPtr> runs = jobs_.runsOf(id);
    return runs.empty() || caller.sees(*runs.back()) ? runs : std::vector<JobPtr>();
}

std::string Runs::latest(const Caller& caller, const std::string& id) const {
    const std::vector<JobPtr> runs = visibleRuns(caller, id);
    return runs.empty() ? id : runs.back()->id;
}

Strings Runs::latest(const Caller& caller, const Strings& ids) const {
    Strings all;
    for (const std::string& id : ids) all.push_back(latest(caller, id));
    return all;
}

std::vector<OwnJob> Runs::list(Call& call) const {
    return call.perform(Operation::GetJobInfo, [&](const Caller& caller) {
        std::vector<OwnJob> own;
        std::unordered_map<std::string, size_t> places;
        JobWalk walk(jobs_, {.owner = caller.identity});
        while (const JobPtr job = walk.next()) {
            if (job->isMember() || job->awaitsRemoval()) continue;
            const size_t place = places.try_emplace(job->firstRun(), own.size()).first->second;
            own.resize(places.size());
            own[place] = {job->firstRun(), job->subState, job->outcome};
        }
        return own;
    });
}

RunDetails Runs::detailsOf(const Caller& caller, const std::string& id) const {
    const std::vector<JobPtr> runs = visibleRuns(caller, id);
    if (runs.empty()) throw unknownActivity(id);
    const Job& job = *runs.back();
    RunDetails details{caller.shown(lister_.liveInfoOf(*cluster_.snapshot(), job)), documents_.shownRequestOf(job), {}};
    if (job.owner == caller.identity) details.job.identity = job.owner;
    for (const JobPtr& run : runs) details.runs.push_back(run->id);
    details.mayRestart = !whyNotRestarted(job, details.request);
    details.proxyExpiry = delegations_.describe(Delegator::of(job)).proxyExpiry;
    return details;
}

void Runs::describe(Call& call, const Strings& ids, const Visit& visit) const {
    call.perform(Operation::GetActivityDocuments, [&](const Caller& caller) {
        for (const std::string& id : ids) {
            std::variant<RunDetails, Error> answer;
            try {
                answer = detailsOf(caller, id);
                call.noteObject(id);
            } catch (const Error& error) {
                answer = error;
                call.noteObject(id, error.what());
            }
            visit(id, std::move(answer));
        }
    });
}

RunDetails Runs::describe(Call& call, const std::string& id) const {
    return call.perform(Operation::GetActivityDocuments, [&](const Caller& caller) { return detailsOf(caller, id); });
}

void Runs::restart(Call& call, const std::string& id) const {
    const Caller& caller = call.caller();
    const JobPtr job = jobs_.findFor(caller, latest(caller, id));
    if (!job) throw unknownActivity(id);
    if (const std::optional<std::string> why = whyNotRestarted(*job, documents_.shownRequestOf(*job)))
        throw wrongState(*job, "restarted", *why);
    const JobPtr rerun = intake_.acceptRerun(caller, *job, false, "restart of " + job->id, call.programs());
    call.noteObject(id);
    call.noteObject(rerun->id);
}

std::vector<std::optional<Error>> Runs::restart(Call& call, const Strings& ids) const {
    return call.perform(Operation::RerunActivity, [&](const Caller&) {
        std::vector<std::optional<Error>> errors(ids.size());
        for (size_t i = 0; i < ids.size(); ++i) {
            try {
                restart(call, ids[i]);
            } catch (const Error& error) {
                errors[i] = error;
                call.noteObject(ids[i], error.what());
            }
        }
        return errors;
    });
}

std::vector<std::optional<Error>> Runs::remove(Call& call, const Strings& ids) const {
    return call.perform(Operation::DeleteActivities, [&](const Caller& caller) {
        std::vector<std::optional<Error>> errors(ids.size());
        Strings activities;
        std::vector<size_t> places;
        for (size_t i = 0; i < ids.size(); ++i) {
            const std::vector<JobPtr> runs = visibleRuns(caller, ids[i]);
            if (runs.empty()) errors[i] = unknownActivity(ids[i]);
            for (const JobPtr& run : runs) activities.push_back(run->id);
            places.resize(activities.size(), i);
        }
        const std::vector<JobAnswer> answers = control_.removeOnceEnded(activities);
        for (size_t i = 0; i < answers.size(); ++i) {
            if (answers[i].job && answers[i].error) errors[places[i]] = answers[i].error;
        }
        for (size_t i = 0; i < ids.size(); ++i) call.noteObject(ids[i], errors[i] ? errors[i]->what() : kAuditOk);
        return errors;
    });
}

}  // namespace gridgate::api
