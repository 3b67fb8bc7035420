#include "service/track/concluder.h"

#include "service/cluster/checked_control.h"
#include "system/log.h"

namespace gridgate {

Concluder::Concluder(const Settings& settings, const TimeSource& clock, JobTable& jobs, Cluster& cluster,
                     JobFolders& folders, const JobOutput& output, Canceller& canceller)
    : settings_(settings),
      clock_(clock),
      jobs_(jobs),
      cluster_(cluster),
      folders_(folders),
      output_(output),
      canceller_(canceller) {}

void Concluder::lookInto(std::vector<SchedulerReport> reports) {
    std::map<std::string, std::vector<SchedulerReport>> unlisted;  // by account
    std::vector<SchedulerReport> listed;
    Lock lock(mutex_);
    for (auto& [id, each] : doubts_) each.isCurrent = false;
    for (SchedulerReport& report : reports) {
        Doubt& own = doubts_[report.job->id];
        own.isCurrent = true;
        const std::optional<Backoff>& unreachable = own.state.unreachable;
        if (own.isOpen || (unreachable && !unreachable->isDue(clock_.steadyNow()))) continue;
        own.isOpen = true;
        if (report.listed) own.hidden.reset();
        const bool mustAsk = !report.listed && !report.job->nativeId.empty();
        report.presumedNoClaim = mustAsk && !report.job->hasRun && !own.state.hasSeenClaim;
        (mustAsk ? unlisted[report.job->account] : listed).push_back(std::move(report));
    }
    std::erase_if(doubts_, [](const auto& each) { return !each.second.isOpen && !each.second.isCurrent; });
    lock.unlock();

    std::vector<SchedulerReport> unmeasured;
    for (SchedulerReport& report : listed)
        lacksCpuTime(report) ? unmeasured.push_back(std::move(report)) : readFolder(report);
    if (!unmeasured.empty())
        cluster_.post("", "accounting", [this, some = std::move(unmeasured)] { addCpuTimes(some); });
    for (auto& [account, some] : unlisted) {
        cluster_.post(account, "look up", [this, some = std::move(some)]() mutable {
            try {
                askScheduler(some);
            } catch (const std::exception& error) {
                for (SchedulerReport& report : some) report.lookUpFault = error.what();
            }
            for (const SchedulerReport& report : some) readFolder(report);
        });
    }
}

bool Concluder::lacksCpuTime(const SchedulerReport& report) const {
    if (!report.listed || isAlive(&*report.listed) || !report.twins.empty()) return false;
    return report.listed->info.startTime && !report.listed->info.cpuTime && cluster_.backend().accountsCpuTimeApart();
}

// Accounting hears of an end a moment after the list does. If it is failing or far behind, the job ends without it.
void Concluder::addCpuTimes(std::vector<SchedulerReport> reports) {
    constexpr Seconds kLongestLag(10);
    std::vector<JobHandle> handles;
    handles.reserve(reports.size());
    for (const SchedulerReport& report : reports) handles.push_back({report.job->nativeId, report.job->account});
    Result<Backend::Jobs> records = Status{Verdict::TryAgain};
    try {
        records = cluster_.backend().finalRecords(handles, "");
    } catch (const std::exception& error) {
        log::warning("cannot ask the scheduler's accounting: {}", error.what());
    }
    const ListingIndex index(cluster_.backend(), records.value);
    for (SchedulerReport& report : reports) {
        JobInfo& info = report.listed.value().info;
        const SchedulerJob* record = index.find(*report.job);
        if (record != nullptr) info.cpuTime = record->info.cpuTime;
        const bool hasJustEnded = info.endTime && std::chrono::abs(clock_.time() - *info.endTime) < kLongestLag;
        if (record == nullptr && records.done() && hasJustEnded && lacksCpuTime(report)) {
            close(report.job, std::nullopt);
            cluster_.pollJobsSoon();
        } else {
            readFolder(report);
        }
    }
}

// A listing may hide a job from the operator, or simply leave it out.
void Concluder::askScheduler(std::vector<SchedulerReport>& reports) {
    const std::string account = reports.front().job->account;
    Strings ids;
    for (const SchedulerReport& report : reports) ids.push_back(report.job->nativeId);
    const Result<Backend::Jobs> asOwner = cluster_.backend().lookUp(account, ids);
    if (!asOwner.done() && asOwner.scope == Scope::Account) folders_.suspect(account);
    if (!asOwner.done()) {
        for (SchedulerReport& report : reports) report.lookUpFault = asOwner.reason;
        return;
    }

    const ListingIndex index(cluster_.backend(), asOwner.value);
    std::vector<SchedulerReport*> gone;
    for (SchedulerReport& report : reports) {
        const SchedulerJob* listed = index.find(*report.job);
        if (listed == nullptr) gone.push_back(&report);
        if (listed != nullptr) report.listed = *listed;
        if (listed != nullptr) report.presumedNoClaim = false;
        const Lock lock(mutex_);
        doubts_[report.job->id].hidden = isAlive(listed) ? std::optional(listed->info) : std::nullopt;
    }
    askAccounting(gone, "");
    std::erase_if(gone, [](const SchedulerReport* report) { return report->listed.has_value(); });
    if (settings_.isSite()) askAccounting(gone, account);
}

void Concluder::askAccounting(const std::vector<SchedulerReport*>& reports, const std::string& asAccount) {
    if (reports.empty()) return;
    std::vector<JobHandle> handles;
    for (const SchedulerReport* report : reports) {
        const Job& job = *report->job;
        const Demand demand = job.demand.value_or(Demand{});
        handles.push_back({job.nativeId,
                           job.account,
                           job.accepted,
                           !report->presumedNoClaim,
                           {job.wallTime, demand.cpuTime, demand.memory}});
    }
    const Result<Backend::Jobs> records = cluster_.backend().finalRecords(handles, asAccount);
    const ListingIndex index(cluster_.backend(), records.value);
    for (SchedulerReport* report : reports) {
        // The owner may not be allowed to ask at all.
        if (asAccount.empty()) report->isComplete = records.done();
        const SchedulerJob* record = index.find(*report->job);
        if (record == nullptr) continue;
        report->listed = *record;
        report->listed->phase = Phase::Ended;
    }
}

void Concluder::readFolder(const SchedulerReport& report) {
    const JobPtr& job = report.job;
    if (report.listed && isAlive(&*report.listed) && report.twins.empty()) {
        Lock lock(mutex_);
        doubts_[job->id].state = {};
        lock.unlock();
        return close(job, event::Observed{*report.listed});
    }
    folders_.post(*job, [this, report] {
        Lock lock(mutex_);
        InquiryState state = doubts_[report.job->id].state;
        lock.unlock();
        std::optional<JobEvent> event;
        try {
            event = Inquiry(settings_, clock_, cluster_, folders_, output_, canceller_, report, state).run();
        } catch (const std::exception& error) {
            event = event::Stalled{fmt::format("gridgate failed while finding out how it ended: {}", error.what())};
        }
        lock.lock();
        doubts_[report.job->id].state = state;
        doubts_[report.job->id].isUnasked = !report.lookUpFault.empty();
        lock.unlock();
        close(report.job, std::move(event));
    });
}

void Concluder::close(const JobPtr& job, std::optional<JobEvent> event) {
    const Lock lock(mutex_);
    if (!event) {
        doubts_[job->id].isOpen = false;
        return;
    }
    results_.push_back({job->id, std::move(*event), job});
    task_.wake();
}

void Concluder::storeResults() {
    Lock lock(mutex_);
    const std::vector<JobChange> changes = std::exchange(results_, {});
    lock.unlock();
    const auto reopen = [&] {
        const Lock again(mutex_);
        for (const JobChange& change : changes) doubts_[change.id].isOpen = false;
    };
    std::vector<JobPtr> jobs;
    try {
        jobs = jobs_.apply(changes);
    } catch (const std::exception&) {
        reopen();
        throw;
    }
    reopen();

    for (size_t i = 0; i < jobs.size(); ++i) {
        const JobEvent& event = changes[i].event;
        const bool isEnding = event.is<event::Ended>() || event.is<event::LaunchFailed>();
        // An ending was dropped because the job had changed meanwhile, or the job goes by another id now.
        const bool isStillFollowed = jobs[i] && !jobs[i]->isPastScheduler() && !jobs[i]->awaitsSubmission();
        if (isStillFollowed && (isEnding || event.is<event::Submitted>())) cluster_.pollJobsSoon();
    }
}

Troubles Concluder::troubles() const {
    const Lock lock(mutex_);
    const int64_t count = std::ranges::count_if(doubts_, [](const auto& each) {
        const std::optional<Backoff>& failing = each.second.state.unreachable;
        return each.second.isUnasked && failing && failing->lasted() > Milliseconds(0);
    });
    if (count == 0) return {};
    return {{TroubledPart::lookup,
             fmt::format("the scheduler cannot be asked for {} that it does not list", counted(count, "job"))}};
}

void Concluder::addHiddenJobs(std::unordered_map<std::string, JobInfo>& listed) const {
    const Lock lock(mutex_);
    for (const auto& [id, each] : doubts_) {
        if (each.hidden) listed.try_emplace(id, *each.hidden);
    }
}

}  // namespace gridgate
