#include "service/submit/dispatcher.h"

namespace gridgate {
namespace {

constexpr int64_t kBacklog = 64;
constexpr size_t kTurnsInAStep = 512;
constexpr Seconds kGathering(3);
constexpr Seconds kLongestWaitForOrder(1);

// A few jobs go one by one, and so reach the scheduler in order.
TaskPool::Limits submitLimits(const Settings& settings, const Capabilities& capabilities) {
    const int64_t width = capabilities.isEmbedded ? 1 : settings.limits.parallelSubmissions;
    return {.widthPerAccount = width, .width = width, .backlog = 16, .patience = Seconds(2)};
}

}  // namespace

Dispatcher::Dispatcher(const Settings& settings, const TimeSource& clock, JobTable& jobs, Deferrals& deferrals,
                       Cluster& cluster, JobFolders& folders, const Preparer& preparer)
    : settings_(settings),
      clock_(clock),
      jobs_(jobs),
      deferrals_(deferrals),
      cluster_(cluster),
      folders_(folders),
      preparer_(preparer),
      largestArray_(cluster.capabilities().hasArrays ? settings.limits.arraySize : 1),
      sizes_(largestArray_, settings.limits.mergesBacklog),
      submitting_("submitting", submitLimits(settings, cluster.capabilities())) {
    jobs.subscribe(JobTopic::AwaitsSubmission, [this](const auto&) { task_.wake(); });
    jobs.subscribe(JobTopic::LeftScheduler, [this](const auto&) {
        deferrals_.noteDepartures();
        task_.wake();
    });
}

// For an exception that is no Error, such as a lack of memory.
Status Dispatcher::internalFault(const std::exception& error) {
    return {Verdict::Unknown, fmt::format("gridgate failed while submitting it: {}", error.what()), Scope::Job};
}

void Dispatcher::step() {
    storeResults();
    tidy();
    jobs_.refill();
    pickSome();
    submitPrepared();
    confirmRefusals();
    storeResults();
    // While there is a backlog, a poll after each step would only slow the scheduler down.
    if (underWay_ < kBacklog && std::exchange(owesPoll_, false)) cluster_.pollJobsSoon();
}

void Dispatcher::tidy() {
    const Moment now = clock_.steadyNow();
    if (now < nextTidying_) return;
    nextTidying_ = now + Milliseconds(200);

    const Strings due = deferrals_.takeDueJobs();
    const std::vector<Lane> busy = jobs_.withLines([&](WaitingLines& lines) {
        for (const std::string& id : due) lines.bringBack(id);
        return lines.busyLanes();
    });
    std::erase_if(gatheringUntil_, [&](const auto& each) { return each.second <= now; });
    deferrals_.tidy(busy, [&](const std::string& id) {
        const JobPtr job = jobs_.find(id);
        return job && job->awaitsSubmission();
    });
    const Lock lock(mutex_);
    sizes_.forgetOld(now, [&](const std::string& id) {
        const JobPtr sweep = jobs_.findInMemory(id);
        return sweep && !sweep->isEnded();
    });
}

// Members whose inputs are fetched become ready one by one, and would make an array of every few.
bool Dispatcher::isLeftToGather(const Pick& pick) {
    const Job& first = *pick.jobs.front();
    if (pick.isProbe || largestArray_ == 1 || !first.isMember() || !first.staging || !first.staging->fetches)
        return false;
    const Lock lock(mutex_);
    return std::ssize(pick.jobs) < sizes_.of(first) &&
           !gatheringUntil_.try_emplace(first.sweepId(), clock_.steadyNow() + kGathering).second;
}

std::shared_ptr<TagSearch> Dispatcher::searchFor(const Job& job, Searches& searches) const {
    std::shared_ptr<TagSearch>& search = searches[job.account];
    if (!search) search = std::make_shared<TagSearch>(cluster_.backend(), job.account);
    return search;
}

void Dispatcher::pickSome() {
    Lock lock(mutex_);
    const ArraySizes sizes = sizes_;
    lock.unlock();
    const PickTerms terms{[&](const Lane& lane) { return deferrals_.passageOf(lane); },
                          [&](const Job& first) { return sizes.of(first); }, cluster_.snapshot()->roomForOurJobs(),
                          kTurnsInAStep, clock_.steadyNow()};
    Searches searches;
    for (Pick& pick : jobs_.withLines([&](WaitingLines& lines) { return lines.pick(terms); })) {
        if (isLeftToGather(pick)) {
            jobs_.withLines([&](WaitingLines& lines) {
                for (const JobPtr& job : pick.jobs) lines.putBack(job->id);
            });
            continue;
        }
        const JobPtr first = pick.jobs.front();
        underWay_ += std::ssize(pick.jobs);
        lock.lock();
        const auto preparation = preparations_.insert(preparations_.end(), {Lane::of(*first), clock_.steadyNow()});
        lock.unlock();
        const int64_t largest = sizes.of(*first);

        folders_.post(*first, [=, this, pick = std::move(pick), search = searchFor(*first, searches)] {
            std::vector<Attempt> attempts = prepare(pick, largest, *search);
            const Lock done(mutex_);
            preparation->attempts = std::move(attempts);
            task_.wake();
        });
    }
}

std::vector<Attempt> Dispatcher::prepare(const Pick& pick, int64_t largest, TagSearch& search) {
    std::vector<Attempt> attempts{{pick.jobs, pick.isProbe}};
    try {
        if (pick.isProbe || !deferrals_.causeFor(*pick.jobs.front()))
            attempts = preparer_.prepare(pick, largest, search);
    } catch (const std::exception& error) {
        attempts.front().failure = internalFault(error);
    }
    for (Attempt& attempt : attempts) {
        if (attempt.failure) defer(attempt);
    }
    return attempts;
}

// A lane's jobs go in order, unless one's folder is slow.
std::vector<Attempt> Dispatcher::takePrepared() {
    const Moment overdue = clock_.steadyNow() - kLongestWaitForOrder;
    std::vector<Attempt> ready;
    std::set<Lane> blocked;
    const Lock lock(mutex_);
    for (auto at = preparations_.begin(); at != preparations_.end();) {
        if (!at->attempts && at->began > overdue) blocked.insert(at->lane);
        if (!at->attempts || blocked.contains(at->lane)) {
            ++at;
            continue;
        }
        for (Attempt& attempt : *at->attempts) (attempt.submission ? ready : finished_).push_back(std::move(attempt));
        at = preparations_.erase(at);
    }
    return ready;
}

void Dispatcher::submitPrepared() {
    std::vector<Attempt> attempts = takePrepared();
    std::vector<JobChange> intents;
    for (const Attempt& attempt : attempts) {
        const event::SubmitBegun intent{attempt.submission.value().launch.isMerged()};
        for (const JobPtr& job : attempt.jobs) intents.push_back({job->id, intent});
    }
    std::vector<JobPtr> begun;
    try {
        begun = jobs_.apply(intents);
    } catch (const std::exception&) {
        const Lock lock(mutex_);
        preparations_.push_front({{}, {}, std::move(attempts)});
        throw;
    }

    auto next = begun.begin();
    for (Attempt& attempt : attempts) {
        const std::span own(std::exchange(next, next + std::ssize(attempt.jobs)), attempt.jobs.size());
        const auto isGoing = [](const JobPtr& job) { return job && job->subState == SubState::Submitting; };
        if (std::ranges::all_of(own, isGoing)) {
            attempt.jobs.assign(own.begin(), own.end());
            const JobPtr& first = own.front();
            submitting_.post(first->account, groupOf(*first),
                             [this, attempt = std::move(attempt)]() mutable { submit(std::move(attempt)); });
            continue;
        }
        // One has been held or cancelled since it was picked. The rest of its array is packed anew.
        for (const JobPtr& job : own) {
            if (isGoing(job)) attempt.changes.push_back({job->id, event::SubmitFailed{}});
        }
        finish(std::move(attempt));
    }
}

}  // namespace gridgate
