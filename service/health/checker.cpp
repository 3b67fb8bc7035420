#include "service/health/checker.h"

#include "model/batches.h"
#include "service/jobs/job_walk.h"
#include "service/notify/addresses.h"

namespace gridgate::health {
namespace {

constexpr Seconds kLongestSecondLook(20);
constexpr int64_t kEndingsRecalled = 10'000;  // after a start, to find hosts that keep failing

void countIn(Findings& findings, const JobFacts& facts, int64_t count, const Assessment& assessment, bool isStuck,
             const Plan& plan) {
    const Job& job = facts.job;
    JobGroup& group = findings.groups[{job.owner, facts.isOutside() ? job.account : ""}][assessment.diagnosis];
    if (group.count == 0 || (isStuck && group.stuck == 0)) {
        group = {nameOf(assessment.diagnosis),
                 group.count,
                 0,
                 facts.isOutside() ? job.nativeId : job.id,
                 assessment.finding.evidence,
                 assessment.finding.advice,
                 plan.text};
    }
    findings.byJob[facts.key()] = {assessment.diagnosis, isStuck};
    if (count > 1) findings.byShelf[shelfOf(job)] = {assessment.diagnosis, isStuck};
    group.count += count;
    if (isStuck) group.stuck += count;
}

std::vector<Notice> alarmFor(const Strings& addresses, NoticeKind kind, const NewsItem& item) {
    std::vector<Notice> notices;
    notices.reserve(addresses.size());
    for (const std::string& address : addresses)
        notices.push_back({address, kind, nameOf(item.diagnosis.value()), item});
    return notices;
}

}  // namespace

const Standing* Findings::standingOf(const std::string& key) const {
    const auto found = byJob.find(key);
    return found == byJob.end() ? nullptr : &found->second;
}

const Standing* Findings::standingOf(const Job& job) const {
    if (const Standing* own = standingOf(job.id); own != nullptr || byShelf.empty()) return own;
    const auto found = byShelf.find(shelfOf(job));
    return found == byShelf.end() ? nullptr : &found->second;
}

struct Checker::Round {
    Findings findings;
    Diagnoses diagnoses{};
    std::unordered_map<std::string, std::pair<Diagnosis, Moment>> suspects{};
    std::unordered_set<std::string> openIncidents{};
    std::vector<IncidentChange> incidents{};
    std::vector<JobChange> changes{};
    std::set<std::string> toRepair{};
};

Checker::Checker(const Settings& settings, const TimeSource& clock, JobTable& jobs, Cluster& cluster,
                 const JobLister& lister, const Stager& stager, const Canceller& canceller, const Repairer& repairer,
                 Store& store)
    : settings_(settings),
      clock_(clock),
      jobs_(jobs),
      cluster_(cluster),
      lister_(lister),
      stager_(stager),
      canceller_(canceller),
      repairer_(repairer),
      incidents_(clock, store),
      cpu_(settings, clock, cluster),
      streaks_(settings),
      drainer_(settings, clock, store, cluster),
      revisionSeen_(store.revisionBeforeEndings(kEndingsRecalled)),
      task_("examining jobs", {.interval = settings.pollInterval, .shortestGap = Milliseconds(250), .idleFactor = 20},
            [this] { step(); }) {
    cluster.afterJobPoll([this] { task_.wake(); });
    cluster.afterClusterPoll([this] { task_.wake(); });
    jobs.subscribe(JobTopic::MovedInScheduler, [this](const auto&) { task_.wake(); });
}

std::shared_ptr<const Findings> Checker::findings() const {
    const Lock lock(mutex_);
    return findings_;
}

JobFacts Checker::factsOf(const Job& job, const JobInfo& listed) const {
    JobFacts facts{.job = job, .listed = listed, .deferral = lister_.deferralOf(job)};
    if (job.awaitsSubmission() || job.awaitsSite || job.isBlocked) facts.reason = lister_.currentInfoOf(job).reason;
    if (job.subState == SubState::Cancelling) facts.cancelFailure = canceller_.failureOf(job);
    if (job.subState == SubState::Running) {
        facts.stalled = cpu_.idleTimeOf(job.nativeId);
    } else if (const std::optional<Time> busy = job.staging ? stager_.busySince(job.id) : std::nullopt) {
        facts.stalled = clock_.time() - std::max(*busy, job.lastMove());
        facts.isMovingFiles = true;
    }
    return facts;
}

void Checker::noteEndings() {
    const int64_t settled = jobs_.revisions().settled();
    const Time now = clock_.time();
    JobWalk walk(jobs_, {.withActive = false, .withDormant = false}, JobOrder::Change, revisionSeen_);
    // A change beyond `settled` is read again by the next call, and must be counted only once.
    for (JobPtr job; (job = walk.next()) && job->revision <= settled; revisionSeen_ = job->revision) {
        if (!job->isSweep()) streaks_.noteEnding(*job, now);
    }
    revisionSeen_ = settled;
}

void Checker::forEachJob(const Snapshot& snapshot, const Visit& visit) const {
    const ListedJobs& listed = *snapshot.jobs.value;
    for (const auto& [job, count] : jobs_.unfinished()) {
        if (!job->isSweep()) visit(factsOf(*job, listed.listingOf(job->id)), count);
    }
    for (const OutsideJob& outside : listed.others) {
        if (outside.phase != Phase::Ended) visit(factsOf(asJob(outside), outside.info), 1);
    }
}

void Checker::step() {
    noteEndings();
    if (cluster_.isStale(*cluster_.snapshot())) return;
    Round round{{clock_.time()}};
    examineHosts(round);
    ClusterView cluster(settings_, cluster_, clock_.time());
    if (settings_.health.mode != HealthMode::off) cpu_.sample(*cluster.snapshot->jobs.value);
    forEachJob(*cluster.snapshot, [&](const JobFacts& facts, int64_t count) { examine(facts, count, cluster, round); });
    conclude(round);
    if (!round.toRepair.empty()) repair(round.toRepair);
}

void Checker::examineHosts(Round& round) {
    const HealthSettings& settings = settings_.health;
    std::map<std::string, std::string> failing = streaks_.failingHosts(round.findings.time);
    if (settings.mode == HealthMode::off || settings.off.contains(Diagnosis::FailingHost)) failing.clear();
    round.findings.hosts = drainer_.step(*cluster_.snapshot(), failing);
    for (const HostFinding& finding : round.findings.hosts) {
        const Diagnosis diagnosis = parseName<Diagnosis>(finding.diagnosis).value();
        if (diagnosis != Diagnosis::FailingHost && !drainer_.hasTroubleWith(finding.hostName)) continue;
        Incident history = incidents_.find(*round.openIncidents.insert(hostKey(finding.hostName)).first);
        if (isAmong(diagnosis, history.told)) continue;
        history.told.push_back(diagnosis);
        log::warning("host {}: {}: {}; {}", finding.hostName, finding.diagnosis, finding.evidence, finding.repair);
        const NewsItem item{
            .hostName = finding.hostName, .diagnosis = diagnosis, .text = finding.evidence, .repair = finding.repair};
        round.incidents.push_back({history, alarmFor(settings_.notify.admins, NoticeKind::HostTrouble, item)});
    }
}

bool Checker::hasLasted(const std::string& key, const Assessment& assessment, Round& round) const {
    const auto earlier = suspects_.find(key);
    const bool isKnown = earlier != suspects_.end() && earlier->second.first == assessment.diagnosis;
    const Moment now = clock_.steadyNow();
    const Moment found = isKnown ? earlier->second.second : now;
    round.suspects[key] = {assessment.diagnosis, found};
    return now - found >= assessment.patience;
}

void Checker::examine(const JobFacts& facts, int64_t count, ClusterView& cluster, Round& round) {
    const Job& job = facts.job;
    const std::string key = facts.key();
    const bool isOff = settings_.health.mode == HealthMode::off;
    const Assessment assessment = isOff ? Assessment{Diagnosis::Healthy, {}} : assess(facts, cluster);
    const Diagnosis diagnosis = assessment.diagnosis;
    const Finding& finding = assessment.finding;
    const Incident before = incidents_.find(key);
    const bool isStuck = isTrouble(diagnosis) && (before.raised == diagnosis || hasLasted(key, assessment, round));
    const Plan plan = repairer_.planFor(facts, assessment.remedy, before);
    if (!isOff) countIn(round.findings, facts, count, assessment, isStuck, plan);
    if (diagnosis != Diagnosis::Healthy && !facts.listed.jobId.empty())
        round.diagnoses[key] = {diagnosis, {job.status, job.subState == SubState::Held}};

    IncidentChange change{before};
    Incident& next = change.next;
    next.raised = isStuck ? std::optional(diagnosis) : std::nullopt;
    if (isStuck && plan.step == Plan::Step::Repair) round.toRepair.insert(key);
    if (const std::optional<Diagnosis> shown = troubleOf(job); !facts.isOutside() && shown != next.raised) {
        const std::string note = isStuck ? fmt::format("stuck, {}: {}{}{}", nameOf(diagnosis), finding.evidence,
                                                       plan.text.empty() ? "" : "; ", plan.text)
                                         : "no longer " + nameOf(*shown);
        round.changes.push_back({job.id, event::Diagnosed{next.raised}, nullptr, note});
    }
    if (isStuck && plan.step == Plan::Step::Tell && !isAmong(diagnosis, next.told)) {
        next.told.push_back(diagnosis);
        NewsItem item = newsOf(job);
        std::tie(item.diagnosis, item.text, item.advice, item.repair) =
            std::tie(diagnosis, finding.evidence, finding.advice, plan.text);
        change.notices = alarmFor(notify::alarmAddressesFor(job, settings_.notify), NoticeKind::Stuck, item);
        if (!facts.isOutside() && !change.notices.empty())
            round.changes.push_back({job.id, event::Noted{}, nullptr,
                                     fmt::format("alarm: {} goes to {}", nameOf(diagnosis),
                                                 counted(std::ssize(change.notices), "recipient"))});
    }
    if (next != Incident{key}) round.openIncidents.insert(key);
    if (next != before) round.incidents.push_back(std::move(change));
}

void Checker::record(const std::vector<JobChange>& changes) const {
    inBatches(changes, kMostInAWrite, [&](const std::vector<JobChange>& chunk) { jobs_.apply(chunk); });
}

void Checker::conclude(Round& round) {
    suspects_ = std::move(round.suspects);
    incidents_.save(round.incidents);
    incidents_.closeAllBut([&](const std::string& key) {
        const std::string prefix = hostKey("");
        return round.openIncidents.contains(key) ||
               (key.starts_with(prefix) && drainer_.hasTroubleWith(key.substr(prefix.size())));
    });
    record(round.changes);
    if (round.diagnoses != *cluster_.snapshot()->diagnoses) {
        auto diagnoses = std::make_shared<const Diagnoses>(std::move(round.diagnoses));
        cluster_.cache().update([&](Snapshot& snapshot) { snapshot.diagnoses = std::move(diagnoses); });
    }
    auto findings = std::make_shared<const Findings>(std::move(round.findings));
    const Lock lock(mutex_);
    findings_ = std::move(findings);
}

// A person may have stepped in since the last poll, so the scheduler is read once more.
void Checker::repair(const std::set<std::string>& keys) {
    cluster_.pollJobsNow(kLongestSecondLook);
    ClusterView cluster(settings_, cluster_, clock_.time());
    if (cluster_.isStale(*cluster.snapshot)) return;
    std::map<Remedy, std::vector<Job>> jobs;
    forEachJob(*cluster.snapshot, [&](const JobFacts& facts, int64_t /*count*/) {
        if (!keys.contains(facts.key())) return;
        const Assessment assessment = assess(facts, cluster);
        const Incident history = incidentOf(facts);
        if (history.raised == assessment.diagnosis &&
            repairer_.planFor(facts, assessment.remedy, history).step == Plan::Step::Repair)
            jobs[assessment.remedy].push_back(facts.job);
    });
    for (const auto& [remedy, each] : jobs) attempt(remedy, each);
}

// It is counted before it is made, so that no crash can lift the cap.
void Checker::attempt(Remedy remedy, const std::vector<Job>& jobs) {
    std::vector<JobChange> notes;
    const auto note = [&](const Job& job, const std::string& text) {
        if (job.id.empty()) log::info("job {}: {}", job.nativeId, text);
        if (!job.id.empty()) notes.push_back({job.id, event::Noted{}, nullptr, text});
    };
    std::vector<IncidentChange> incidents;
    for (const Job& job : jobs) {
        Incident& next = incidents.emplace_back(IncidentChange{incidents_.find(keyOf(job))}).next;
        next.lastAttempt = clock_.time();
        next.failure.clear();
        note(job, fmt::format("repair: attempt {} of {} to {}", ++next.attempts, settings_.health.attempts,
                              wordsFor(remedy)));
    }
    incidents_.save(incidents);
    record(std::exchange(notes, {}));

    const std::vector<Status> results = repairer_.carryOut(remedy, jobs);
    for (size_t i = 0; i < jobs.size(); ++i) {
        if (results.at(i).done()) continue;
        incidents[i].next.failure = results[i].reason;
        note(jobs[i], "repair: it failed: " + results[i].reason);
    }
    std::erase_if(incidents, [](const IncidentChange& each) { return each.next.failure.empty(); });
    incidents_.save(incidents);
    record(notes);
}

}  // namespace gridgate::health
