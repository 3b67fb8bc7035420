#include "service/jobs/deferrals.h"

#include "model/json.h"
#include "system/log.h"

namespace gridgate {
namespace {

constexpr const char* kStoredDeferrals = "deferrals";

std::string wordsFor(const Deferrals::Key& key) {
    if (key.scope == Scope::Scheduler) return "all jobs";
    if (key.scope == Scope::Account) return "the jobs of the account " + key.name;
    return fmt::format("the jobs of the account {} for {}", key.name,
                       key.queue.empty() ? "the default queue" : "the queue " + key.queue);
}

}  // namespace

// A queue is deferred for each account apart, since schedulers limit and admit by both.
Deferrals::Key Deferrals::Key::of(Scope scope, const Job& job) {
    if (scope == Scope::Job) return {scope, job.id};
    const std::array<Key, 3> keys = keysOver(Lane::of(job));
    return *std::ranges::find(keys, scope, &Key::scope);
}

bool Deferrals::Key::covers(const Lane& lane) const {
    return isAmong(*this, keysOver(lane));
}

std::array<Deferrals::Key, 3> Deferrals::keysOver(const Lane& lane) {
    return {Key{Scope::Queue, lane.account, lane.queue}, Key{Scope::Account, lane.account}, Key{Scope::Scheduler}};
}

Deferrals::Deferrals(const Settings& settings, const TimeSource& clock, Store& store)
    : settings_(settings), clock_(clock), store_(store), stored_(store.value(kStoredDeferrals)) {
    for (const Json& each : stored_.empty() ? Json::array() : Json::parse(stored_)) {
        const Key key{static_cast<Scope>(each.at(0).get<int>()), each.at(1), each.at(2)};
        deferrals_[key] = {Backoff(Milliseconds(each.at(3).get<int64_t>())), {"", true}, true};
    }
}

Milliseconds Deferrals::noteFailure(const Job& job, const Status& failure) {
    const Lock lock(mutex_);
    const Key key = Key::of(failure.scope, job);
    const Cause cause{failure.generalReason(), !failure.isLackOfRoom};
    Deferral& deferral = deferrals_[key];
    if (deferral.cause.isFault != cause.isFault) deferral.backoff = Backoff();
    if (key.scope != Scope::Job && deferral.cause.text != cause.text)
        log::write(cause.isFault ? LogLevel::warning : LogLevel::info,
                   fmt::format("{} are deferred: {}", wordsFor(key), cause.text));
    deferral.cause = cause;
    if (!failure.isScopeGuessed || key.scope == Scope::Job) {
        deferral.guessedFrom.clear();
    } else if (deferral.guessedFrom.empty()) {
        deferral.guessedFrom = job.id;
    }
    deferral.isBeingTried = false;

    // However many jobs are deferred alone, only so many are tried each second.
    const Milliseconds spreadOut =
        key.scope == Scope::Job ? Milliseconds(30) * std::ssize(deferrals_) : Milliseconds(0);
    deferral.backoff.noteFailure(clock_.steadyNow(), std::max(Backoff::kLongestDelay, spreadOut));
    return cause.isFault ? deferral.backoff.lasted() : Milliseconds(0);
}

void Deferrals::noteAnswer(const Job& job, std::optional<Scope> remaining) {
    const Lock lock(mutex_);
    for (const Scope scope : {Scope::Job, Scope::Queue, Scope::Account, Scope::Scheduler}) {
        if (remaining && scope <= remaining) continue;
        const auto ended = deferrals_.extract(Key::of(scope, job));
        if (!ended || scope == Scope::Job) continue;
        const Deferral& old = ended.mapped();
        if (!old.cause.text.empty()) log::info("{} are no longer deferred", wordsFor(ended.key()));
        if (old.cause.isFault && !old.guessedFrom.empty() && old.guessedFrom != job.id)
            deferrals_[{Scope::Job, old.guessedFrom}] = {old.backoff, old.cause, true};
    }
}

void Deferrals::noteUntried(const Job& job) {
    const Lock lock(mutex_);
    for (const Key& key : keysOver(Lane::of(job))) {
        if (const auto found = deferrals_.find(key); found != deferrals_.end() && found->second.isBeingTried)
            found->second.backoff.hurry();
    }
}

void Deferrals::noteDepartures() {
    const Lock lock(mutex_);
    for (auto at = deferrals_.lower_bound({Scope::Queue}); at != deferrals_.end(); ++at) {
        if (!at->second.cause.isFault && !at->second.isBeingTried) at->second.backoff.hurry();
    }
}

Passage Deferrals::passageOf(const Lane& lane) {
    const Lock lock(mutex_);
    const Moment now = clock_.steadyNow();
    std::vector<Deferral*> over;
    for (const Key& key : keysOver(lane)) {
        if (const auto found = deferrals_.find(key); found != deferrals_.end()) over.push_back(&found->second);
    }
    if (over.empty()) return Passage::Open;
    if (!std::ranges::all_of(over, [&](const Deferral* each) { return each->backoff.isDue(now); }))
        return Passage::Closed;
    for (Deferral* each : over) {
        each->backoff.noteAttempt(now);
        each->isBeingTried = true;
    }
    const auto mayBeOneJobs = [](const Deferral* each) { return each->cause.isFault && !each->guessedFrom.empty(); };
    return std::ranges::all_of(over, mayBeOneJobs) ? Passage::ProbeAny : Passage::Probe;
}

std::optional<Deferrals::Cause> Deferrals::causeFor(const Job& job) const {
    const Lock lock(mutex_);
    if (deferrals_.empty()) return std::nullopt;
    for (const Key& key : keysOver(Lane::of(job))) {
        const auto found = deferrals_.find(key);
        if (found != deferrals_.end() && !found->second.cause.text.empty()) return found->second.cause;
    }
    return std::nullopt;
}

bool Deferrals::holdsAlone(const Job& job) const {
    const Lock lock(mutex_);
    return deferrals_.contains({Scope::Job, job.id});
}

Strings Deferrals::takeDueJobs() {
    const Lock lock(mutex_);
    const Moment now = clock_.steadyNow();
    Strings ids;
    for (auto at = deferrals_.begin(); at != deferrals_.end() && at->first.scope == Scope::Job; ++at) {
        if (!at->second.backoff.isDue(now)) continue;
        at->second.backoff.noteAttempt(now);
        at->second.isBeingTried = true;
        ids.push_back(at->first.name);
    }
    return ids;
}

void Deferrals::tidy(const std::vector<Lane>& busy, const std::function<bool(const std::string&)>& isWaiting) {
    std::set<Key> inUse;
    for (const Lane& lane : busy) std::ranges::move(keysOver(lane), std::inserter(inUse, inUse.end()));

    // The job table is asked without the mutex, since it calls passageOf() with its own.
    Lock lock(mutex_);
    std::vector<Key> unused;
    for (const auto& [key, deferral] : deferrals_) {
        if (key.scope == Scope::Job ? deferral.isBeingTried : !inUse.contains(key)) unused.push_back(key);
    }
    lock.unlock();
    std::erase_if(unused, [&](const Key& key) { return key.scope == Scope::Job && isWaiting(key.name); });
    lock.lock();
    for (const Key& key : unused) deferrals_.erase(key);

    // In whole steps, so that the store is written seldom.
    const Milliseconds step = std::max(Milliseconds(settings_.giveUpAfter) / 100, Milliseconds(Seconds(1)));
    Json ages = Json::array();
    for (const auto& [key, deferral] : deferrals_) {
        const Milliseconds age = deferral.backoff.lasted() / step * step;
        if (deferral.cause.isFault && age > Milliseconds(0))
            ages.push_back({static_cast<int>(key.scope), key.name, key.queue, age.count()});
    }
    lock.unlock();
    std::string text = ages.empty() ? "" : ages.dump();
    if (text == stored_) return;
    store_.setValue(kStoredDeferrals, text);
    stored_ = std::move(text);
}

// A queue that is closed is the site's choice, and a full quota is the user's doing.
Troubles Deferrals::troubles() const {
    const Lock lock(mutex_);
    Troubles troubles;
    for (auto at = deferrals_.lower_bound({Scope::Account}); at != deferrals_.end(); ++at) {
        const auto& [key, deferral] = *at;
        if (!deferral.cause.isFault || deferral.cause.text.empty()) continue;
        troubles.push_back({key.scope == Scope::Account ? TroubledPart::account : TroubledPart::submission,
                            fmt::format("{} cannot be submitted; the log says why", wordsFor(key))});
    }
    const int64_t stuck = std::ranges::count_if(deferrals_, [](const auto& each) {
        return each.first.scope == Scope::Job && each.second.cause.isFault &&
               each.second.backoff.lasted() >= Backoff::kLongestDelay;
    });
    if (stuck > 0)
        troubles.push_back(
            {TroubledPart::submission, counted(stuck, "job") + " cannot be submitted; the log says why"});
    return troubles;
}

std::map<Scope, int64_t> Deferrals::counts() const {
    const Lock lock(mutex_);
    std::map<Scope, int64_t> counts;
    for (const auto& [key, deferral] : deferrals_) ++counts[key.scope];
    return counts;
}

}  // namespace gridgate
