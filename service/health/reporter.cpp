#include "service/health/reporter.h"

#include "model/sweep_id.h"
#include "service/health/endings.h"
#include "service/jobs/job_walk.h"
#include "system/fenced_system.h"

namespace gridgate::health {
namespace {

// "7" stands for "7_1", "7.0" and "7[1]" too.
bool isOrIsTaskOf(const std::string& listed, const std::string& id) {
    return listed == id || (parseNumber(id) && listed.starts_with(id) && contains("_.[", listed.substr(id.size(), 1)));
}

// The higher, the more a member has to say about its sweep.
int weightOf(const Job& member) {
    if (!member.isEnded())
        return troubleOf(member) ? 6 : member.isYielding() ? 4 : member.subState == SubState::Queued ? 3 : 2;
    return member.outcome == Outcome::Succeeded ? 0 : member.outcome == Outcome::Cancelled ? 1 : 5;
}

// Those that could weigh most: the unfinished ones in memory, and the first of each other kind.
std::vector<JobPtr> notableMembersOf(const Job& sweep, const JobTable& jobs) {
    std::vector<JobPtr> members;
    for (const auto& [job, count] : jobs.unfinished()) {
        if (job->isMember() && job->sweepId() == sweep.id && jobs.findInMemory(job->id)) members.push_back(job);
    }
    if (jobs.isCutOff()) {
        if (members.empty()) fail(ErrorKind::Unavailable, "{}", kCutOff);
        return members;
    }
    std::set<Outcome> failures;
    for (const std::string& name : namesOf(Outcome{})) failures.insert(parseName<Outcome>(name).value());
    failures.erase(Outcome::Succeeded);
    failures.erase(Outcome::Cancelled);
    for (const std::set<Outcome>& outcomes : {failures, {}, {Outcome::Cancelled}, {Outcome::Succeeded}}) {
        const bool isUnfinished = outcomes.empty();
        JobWalk walk(jobs, {.withActive = isUnfinished,
                            .withDormant = isUnfinished,
                            .outcomes = outcomes,
                            .idPrefixes = {MemberId::prefixIn(sweep.id)}});
        walk.expectFew();
        if (JobPtr member = walk.next()) members.push_back(std::move(member));
        if (!members.empty()) break;
    }
    return members;
}

}  // namespace

Reporter::Reporter(const Settings& settings, const TimeSource& clock, Store& store, const JobTable& jobs,
                   const Cluster& cluster, const JobFolders& folders, const JobOutput& output, const Checker& checker,
                   const Repairer& repairer)
    : settings_(settings),
      clock_(clock),
      store_(store),
      jobs_(jobs),
      cluster_(cluster),
      folders_(folders),
      output_(output),
      checker_(checker),
      repairer_(repairer) {}

void Reporter::addCircumstances(const JobFacts& facts, Explanation& explanation) const {
    const Job& job = facts.job;
    Strings& lines = explanation.evidence;
    const std::string& reason = facts.listed.reason;
    if (!job.isPastScheduler() && !contains(lines.front(), excerpt(reason, 400)))
        lines.push_back("the scheduler says: " + excerpt(reason, 600));
    if (const std::optional<std::string> limit = jobs_.whyHeldBack(job); limit && !contains(lines.front(), *limit))
        lines.push_back(*limit);
    if (!job.id.empty() && !job.isEnded()) {
        for (const Trouble& trouble : folders_.troubles()) {
            if (trouble.part != TroubledPart::share) continue;
            if (!job.awaitsSite) lines.push_back(trouble.text);
            if (explanation.diagnosis == nameOf(Diagnosis::Healthy))
                explanation.advice = "Tell the administrator: it cannot finish until the share is back.";
            return;
        }
    }
    if (job.yield && job.yield->stage == YieldStage::Failed)
        lines.push_back("it could not yield: " + job.yield->failure);
    const bool wentWrong = job.isEnded() ? job.outcome != Outcome::Succeeded && job.outcome != Outcome::Cancelled
                                         : troubleOf(job).has_value();
    if (job.id.empty() || !wentWrong || !job.attempted || job.awaitsSite) return;
    constexpr size_t kMostLines = 10;
    const LastWords words = output_.lastWordsOf(job, kMostLines);
    if (words.areOnlyTheEnd)
        lines.push_back("its last lines follow; for all of its errors, run gridgate output --stderr " + job.id);
    for (const std::string& line : words.lines) lines.push_back("it printed: " + line);
}

Explanation Reporter::explainJob(const Job& job, const JobInfo& listed, ClusterView& cluster) const {
    const JobFacts facts = checker_.factsOf(job, listed);
    const std::optional<Assessment> refusal = assessRefusal(facts, cluster);
    const Assessment assessment = refusal ? *refusal : job.isEnded() ? assessEnded(job) : assess(facts, cluster);
    const Incident history = checker_.incidentOf(facts);
    Explanation explanation;
    explanation.activityId = job.id;
    explanation.jobId = job.nativeId;
    explanation.subState = job.subState;
    explanation.since = job.isEnded() ? job.finished() : job.lastMove();
    explanation.diagnosis = nameOf(assessment.diagnosis);
    explanation.stuck = !job.isEnded() && history.raised == assessment.diagnosis;
    explanation.evidence = {assessment.finding.evidence};
    if (refusal) explanation.evidence.push_back("the scheduler refused it: " + excerpt(job.reason, 400));
    explanation.advice = assessment.finding.advice;
    explanation.repair = repairer_.planFor(facts, assessment.remedy, history).text;
    if (job.yield) explanation.yield = job.yield->stage;
    explanation.stale = !job.isEnded() && cluster_.isStale(*cluster.snapshot);
    addCircumstances(facts, explanation);
    return explanation;
}

Explanation Reporter::explainSweep(const Job& sweep, ClusterView& cluster) const {
    JobPtr example;
    bool isYielding = false;
    for (const JobPtr& member : notableMembersOf(sweep, jobs_)) {
        if (!example || weightOf(*member) > weightOf(*example)) example = member;
        isYielding = isYielding || member->isYielding();
    }
    if (!example) throw unknownActivity(sweep.id);
    Explanation explanation = explainJob(*example, cluster.snapshot->jobs.value->listingOf(example->id), cluster);
    explanation.evidence.front().insert(0, fmt::format("member {} ", example->id));
    explanation.evidence.push_back("it is " + sweep.reason);
    explanation.activityId = sweep.id;
    explanation.jobId.clear();
    explanation.subState = sweep.subState;
    explanation.since.reset();
    if (isYielding) explanation.yield = YieldStage::Asked;
    return explanation;
}

JobPtr Reporter::activityFor(const Caller& viewer, const std::string& id) const {
    if (JobPtr job = jobs_.findFor(viewer, id)) return job;
    const std::shared_ptr<const ListedJobs> listed = cluster_.snapshot()->jobs.value;
    for (const auto& [activity, info] : listed->ours) {
        if (isOrIsTaskOf(info.jobId, id)) return jobs_.findFor(viewer, info.jobId == id ? activity : sweepOf(activity));
    }
    return nullptr;
}

Explanation Reporter::explain(const Caller& viewer, const std::string& id) const {
    const JobPtr job = activityFor(viewer, id);
    ClusterView cluster(settings_, cluster_, clock_.time());
    const ListedJobs& listed = *cluster.snapshot->jobs.value;
    if (job) return job->isSweep() ? explainSweep(*job, cluster) : explainJob(*job, listed.listingOf(job->id), cluster);
    for (const OutsideJob& outside : listed.others) {
        if (isOrIsTaskOf(outside.info.jobId, id) && viewer.seesOutside(outside.info))
            return explainJob(asJob(outside), outside.info, cluster);
    }
    fail(ErrorKind::UnknownActivity, "there is no activity \"{}\", and the scheduler lists no such job", excerpt(id));
}

EventLog Reporter::events(const Caller& viewer, const std::string& id) const {
    const JobPtr job = activityFor(viewer, id);
    if (!job) throw unknownActivity(id);
    return {store_.eventsOf(job->id)};
}

HealthSummary Reporter::summary(const Caller& viewer) const {
    const std::shared_ptr<const Findings> findings = checker_.findings();
    HealthSummary summary{.timestamp = findings->time == Time{} ? clock_.time() : findings->time,
                          .stale = findings->time == Time{} || cluster_.isStale(*cluster_.snapshot()),
                          .mode = settings_.health.mode,
                          .hosts = findings->hosts};
    std::map<Diagnosis, JobGroup> merged;
    for (const auto& [owner, groups] : findings->groups) {
        const bool isOwn = owner.first.empty() ? !viewer.account.empty() && owner.second == viewer.account
                                               : owner.first == viewer.identity;
        if (!viewer.seesAll() && !isOwn) continue;
        for (const auto& [diagnosis, group] : groups) {
            JobGroup& all = merged[diagnosis];
            const auto [count, stuck] = std::pair(all.count + group.count, all.stuck + group.stuck);
            if (all.count == 0 || (all.stuck == 0 && group.stuck > 0)) all = group;
            std::tie(all.count, all.stuck) = std::pair(count, stuck);
            summary.unfinished += group.count;
            summary.stuck += group.stuck;
        }
    }
    for (auto& [diagnosis, group] : merged) summary.groups.push_back(std::move(group));
    std::ranges::stable_sort(summary.groups, std::greater(), &JobGroup::stuck);
    if (viewer.seesAll() && !store_.isCutOff()) {
        summary.undelivered = store_.undeliveredMessages();
        summary.deliveryFailure = store_.lastDeliveryFailure();
    }
    return summary;
}

}  // namespace gridgate::health
