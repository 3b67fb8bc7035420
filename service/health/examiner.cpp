#include "service/health/examiner.h"

#include "service/notify/addresses.h"

namespace gridgate::health {
namespace {

constexpr Seconds kLongestSecondLook(20);

void countIn(Census& census, const Patient& patient, const Assessment& assessment, bool isStuck, const Plan& plan) {
    const Job& job = patient.job;
    JobGroup& group = census.groups[{job.owner, patient.isOutside() ? job.account : ""}][assessment.diagnosis];
    if (group.count == 0 || (isStuck && group.stuck == 0)) {
        group = {nameOf(assessment.diagnosis),
                 group.count,
                 0,
                 patient.isOutside() ? job.nativeId : job.id,
                 assessment.finding.evidence,
                 assessment.finding.advice,
                 plan.text};
    }
    ++group.count;
    if (isStuck) ++group.stuck;
}

std::vector<Notice> alarmFor(const Strings& addresses, NoticeKind kind, const NewsItem& item) {
    std::vector<Notice> notices;
    notices.reserve(addresses.size());
    for (const std::string& address : addresses)
        notices.push_back({address, kind, nameOf(item.diagnosis.value()), item});
    return notices;
}

}  // namespace

struct Examiner::Pass {
    Census census;
    Diagnoses diagnoses{};
    std::unordered_map<std::string, std::pair<Diagnosis, Moment>> suspects{};
    std::unordered_set<std::string> openCases{};
    std::vector<CaseChange> cases{};
    std::vector<JobChange> changes{};
    std::set<std::string> toRepair{};
};

Examiner::Examiner(const Context& context, const Stager& stager, Yielder& yielder)
    : context_(context),
      stager_(stager),
      yielder_(yielder),
      cases_(context),
      cpu_(context),
      streaks_(context.settings),
      keeper_(context) {}

std::shared_ptr<const Census> Examiner::census() const {
    const std::lock_guard lock(mutex_);
    return census_;
}

Patient Examiner::patientFor(const Job& job, const JobInfo& listed) const {
    if (job.subState == SubState::Running) return {job, listed, cpu_.idleTimeOf(job.nativeId)};
    const std::optional<Time> busy = job.staging ? stager_.busySince(job.id) : std::nullopt;
    return {job, listed, busy ? context_.now() - std::max(*busy, job.lastMove()) : Seconds(0), busy.has_value()};
}

// Only what has changed is taken from the table, whose lock requests need.
void Examiner::catchUp() {
    const int64_t settled = context_.revisions.settled();
    const Time now = context_.now();
    for (const JobPtr& job : context_.jobs.changedAfter(revisionSeen_, SIZE_MAX)) {
        if (job->isSweep()) continue;
        if (!job->isEnded()) unfinished_[job->sequence] = job;
        if (job->isEnded()) unfinished_.erase(job->sequence);
        if (job->isEnded() && job->revision <= settled) streaks_.noteEnding(*job, now);  // a later one comes again
    }
    revisionSeen_ = settled;
    // With a short retention, one may have ended and gone unseen. The table has then let go of it.
    std::erase_if(unfinished_, [&](const auto& each) {
        return each.second.use_count() == 1 && !context_.jobs.find(each.second->id);
    });
}

void Examiner::forEachPatient(const Snapshot& snapshot, const std::function<void(const Patient&)>& visit) const {
    const ListedJobs& listed = *snapshot.jobs.value;
    for (const auto& [sequence, job] : unfinished_) visit(patientFor(*job, listed.listingOf(job->id)));
    for (const OutsideJob& outside : listed.others) {
        if (outside.phase != Phase::Ended) visit(patientFor(asJob(outside), outside.info));
    }
}

void Examiner::step() {
    catchUp();
    if (context_.isStale(*context_.board.current())) return;
    Pass pass{{context_.now()}};
    examineHosts(pass);
    ClusterView cluster(context_, context_.board.current());
    if (context_.settings.health.mode != HealthMode::off) cpu_.sample(*cluster.snapshot->jobs.value);
    forEachPatient(*cluster.snapshot, [&](const Patient& patient) { examine(patient, cluster, pass); });
    conclude(pass);
    if (!pass.toRepair.empty()) repair(pass.toRepair);
}

void Examiner::examineHosts(Pass& pass) {
    const HealthSettings& settings = context_.settings.health;
    std::map<std::string, std::string> failing = streaks_.failingHosts(pass.census.time);
    if (settings.mode == HealthMode::off || settings.off.contains(Diagnosis::FailingHost)) failing.clear();
    pass.census.hosts = keeper_.step(*context_.board.current(), failing);
    for (const HostFinding& finding : pass.census.hosts) {
        const Diagnosis diagnosis = parseName<Diagnosis>(finding.diagnosis).value();
        if (diagnosis != Diagnosis::FailingHost && !keeper_.hasTroubleWith(finding.hostName)) continue;
        Case history = cases_.find(*pass.openCases.insert(hostKey(finding.hostName)).first);
        if (isAmong(diagnosis, history.told)) continue;
        history.told.push_back(diagnosis);
        log::warning("host {}: {}: {}; {}", finding.hostName, finding.diagnosis, finding.evidence, finding.repair);
        const NewsItem item{
            .hostName = finding.hostName, .diagnosis = diagnosis, .text = finding.evidence, .repair = finding.repair};
        pass.cases.push_back({history, alarmFor(context_.settings.notify.admins, NoticeKind::HostTrouble, item)});
    }
}

bool Examiner::hasLasted(const std::string& key, const Assessment& assessment, Pass& pass) const {
    const auto earlier = suspects_.find(key);
    const bool isKnown = earlier != suspects_.end() && earlier->second.first == assessment.diagnosis;
    const Moment now = context_.system.steadyNow();
    const Moment found = isKnown ? earlier->second.second : now;
    pass.suspects[key] = {assessment.diagnosis, found};
    return now - found >= assessment.patience;
}

void Examiner::examine(const Patient& patient, ClusterView& cluster, Pass& pass) {
    const Job& job = patient.job;
    const std::string key = patient.key();
    const bool isOff = context_.settings.health.mode == HealthMode::off;
    const Assessment assessment = isOff ? Assessment{Diagnosis::Healthy, {}} : assess(patient, cluster);
    const Diagnosis diagnosis = assessment.diagnosis;
    const Finding& finding = assessment.finding;
    const Case before = cases_.find(key);
    const bool isStuck = isTrouble(diagnosis) && (before.raised == diagnosis || hasLasted(key, assessment, pass));
    const Plan plan = planFor(context_, patient, assessment.remedy, before);
    if (!isOff) countIn(pass.census, patient, assessment, isStuck, plan);
    if (diagnosis != Diagnosis::Healthy && !patient.listed.jobId.empty())
        pass.diagnoses[key] = {diagnosis, {job.status, job.subState == SubState::Held}};

    CaseChange change{before};
    Case& next = change.next;
    next.raised = isStuck ? std::optional(diagnosis) : std::nullopt;
    if (isStuck && plan.step == Plan::Step::Repair) pass.toRepair.insert(key);
    if (const std::optional<Diagnosis> shown = troubleOf(job); !patient.isOutside() && shown != next.raised) {
        const std::string note = isStuck ? fmt::format("stuck, {}: {}{}{}", nameOf(diagnosis), finding.evidence,
                                                       plan.text.empty() ? "" : "; ", plan.text)
                                         : "no longer " + nameOf(*shown);
        pass.changes.push_back({job.id, event::Diagnosed{next.raised}, nullptr, note});
    }
    if (isStuck && plan.step == Plan::Step::Tell && !isAmong(diagnosis, next.told)) {
        next.told.push_back(diagnosis);
        NewsItem item = newsOf(job);
        std::tie(item.diagnosis, item.text, item.advice, item.repair) =
            std::tie(diagnosis, finding.evidence, finding.advice, plan.text);
        change.notices = alarmFor(notify::alarmAddressesFor(job, context_.settings.notify), NoticeKind::Stuck, item);
        if (!patient.isOutside() && !change.notices.empty())
            pass.changes.push_back({job.id, event::Noted{}, nullptr,
                                    fmt::format("alarm: {} goes to {}", nameOf(diagnosis),
                                                counted(std::ssize(change.notices), "recipient"))});
    }
    if (next != Case{key}) pass.openCases.insert(key);
    if (next != before) pass.cases.push_back(std::move(change));
}

void Examiner::record(const std::vector<JobChange>& changes) const {
    inChunks<JobChange>(changes, [&](const std::vector<JobChange>& chunk) { context_.jobs.apply(chunk); });
}

void Examiner::conclude(Pass& pass) {
    suspects_ = std::move(pass.suspects);
    cases_.save(pass.cases);
    cases_.closeAllBut([&](const std::string& key) {
        const std::string prefix = hostKey("");
        return pass.openCases.contains(key) ||
               (key.starts_with(prefix) && keeper_.hasTroubleWith(key.substr(prefix.size())));
    });
    record(pass.changes);
    if (pass.diagnoses != *context_.board.current()->diagnoses) {
        auto diagnoses = std::make_shared<const Diagnoses>(std::move(pass.diagnoses));
        context_.board.update([&](Snapshot& snapshot) { snapshot.diagnoses = std::move(diagnoses); });
    }
    auto census = std::make_shared<const Census>(std::move(pass.census));
    const std::lock_guard lock(mutex_);
    census_ = std::move(census);
}

// A person may have stepped in since the last poll, so the scheduler is read once more.
void Examiner::repair(const std::set<std::string>& keys) {
    context_.following.refresh(kLongestSecondLook);
    catchUp();
    ClusterView cluster(context_, context_.board.current());
    if (context_.isStale(*cluster.snapshot)) return;
    std::map<Remedy, std::vector<Job>> jobs;
    forEachPatient(*cluster.snapshot, [&](const Patient& patient) {
        if (!keys.contains(patient.key())) return;
        const Assessment assessment = assess(patient, cluster);
        const Case history = caseOf(patient);
        if (history.raised == assessment.diagnosis &&
            planFor(context_, patient, assessment.remedy, history).step == Plan::Step::Repair)
            jobs[assessment.remedy].push_back(patient.job);
    });
    for (const auto& [remedy, each] : jobs) attempt(remedy, each);
}

// It is counted before it is made, so that no crash can lift the cap.
void Examiner::attempt(Remedy remedy, const std::vector<Job>& jobs) {
    std::vector<JobChange> notes;
    const auto note = [&](const Job& job, const std::string& text) {
        if (job.id.empty()) log::info("job {}: {}", job.nativeId, text);
        if (!job.id.empty()) notes.push_back({job.id, event::Noted{}, nullptr, text});
    };
    std::vector<CaseChange> cases;
    for (const Job& job : jobs) {
        Case& next = cases.emplace_back(CaseChange{cases_.find(keyOf(job))}).next;
        next.lastAttempt = context_.now();
        next.failure.clear();
        note(job, fmt::format("repair: attempt {} of {} to {}", ++next.attempts, context_.settings.health.attempts,
                              wordsFor(remedy)));
    }
    cases_.save(cases);
    record(std::exchange(notes, {}));

    const Strings failures = carryOut(context_, yielder_, remedy, jobs);
    for (size_t i = 0; i < jobs.size(); ++i) {
        cases[i].next.failure = failures.at(i);
        if (!failures[i].empty()) note(jobs[i], "repair: it failed: " + failures[i]);
    }
    std::erase_if(cases, [](const CaseChange& each) { return each.next.failure.empty(); });
    cases_.save(cases);
    record(notes);
}

}  // namespace gridgate::health
