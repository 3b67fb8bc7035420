#include "service/jobs/waiting_lines.h"

#include <fmt/core.h>

#include <cassert>
#include <utility>

#include "model/sweep_id.h"

namespace gridgate {
namespace {

constexpr int64_t kEndlessRoom = std::numeric_limits<int32_t>::max();
constexpr int64_t kWindowAfterAProbe = 4;
constexpr int64_t kArraysInATurn = 4;  // jobs that look alike here may be of several kinds in turn
constexpr int64_t kArraysUnderWay = 3;
constexpr int64_t kFewestMerged = 4;

template <class Map>
void addTo(Map& counts, const typename Map::key_type& key, int64_t amount) {
    if ((counts[key] += amount) == 0) counts.erase(key);
}

template <class Map>
int64_t countIn(const Map& counts, const typename Map::key_type& key) {
    const auto found = counts.find(key);
    return found == counts.end() ? 0 : found->second;
}

}  // namespace

std::vector<JobPtr> jobsIn(const JobsInOrder& queue) {
    std::vector<JobPtr> jobs;
    jobs.reserve(queue.size());
    for (const auto& [sequence, job] : queue) jobs.push_back(job);
    return jobs;
}

// A job's queue is filled in by the scheduler later, which must not move it to another lane.
Lane Lane::of(const Job& job) {
    const bool namesQueue = !job.demand || job.demand->namesQueue;
    return {job.account,
            namesQueue ? job.queue : "",
            job.owner,
            !job.reservation.empty(),
            job.demand ? job.demand->category : 0,
            job.vo()};
}

void WaitingLines::enterWaiting(const JobPtr& job, int sign) {
    if (const auto absent = absent_.find(job->id); absent != absent_.end()) {
        absent->second.job = sign > 0 ? job : nullptr;
        return;
    }
    JobsInOrder& jobs = lines_[Lane::of(*job)].jobs;
    if (sign > 0) jobs.emplace_hint(jobs.end(), job->sequence, job);
    if (sign < 0) jobs.erase(job->sequence);
}

void WaitingLines::enterSubmitted(const Job& job, int sign) {
    if (const auto absent = absent_.find(job.id); absent != absent_.end() && absent->second.holdsPlace) {
        releasePlace(job.id, absent->second);
        int64_t& window = lines_[absent->second.lane].window;
        window = std::min(window + 1, kWidestWindow);
    }
    countPlace(Lane::of(job), sign);
}

void WaitingLines::countPlace(const Lane& lane, int sign) {
    held_ += sign;
    assert(held_ >= 0);
    addTo(heldByAccount_, lane.account, sign);
    addTo(heldByQueue_, {lane.account, lane.queue}, sign);
    addTo(heldByOwner_, lane.owner, sign);
    addTo(heldByVo_, lane.vo, sign);
}

void WaitingLines::releasePlace(const std::string& id, Absent& absent) {
    if (!std::exchange(absent.holdsPlace, false)) return;
    countPlace(absent.lane, -1);
    addTo(lines_[absent.lane].picked, sweepOf(id), -1);
}

void WaitingLines::setAside(const std::string& id) {
    if (const auto absent = absent_.find(id); absent != absent_.end()) releasePlace(id, absent->second);
}

void WaitingLines::putBack(const std::string& id) {
    auto absent = absent_.extract(id);
    if (!absent) return;
    releasePlace(id, absent.mapped());
    if (absent.mapped().job) enterWaiting(absent.mapped().job, +1);
}

void WaitingLines::bringBack(const std::string& id) {
    if (const auto absent = absent_.find(id); absent != absent_.end() && !absent->second.holdsPlace) putBack(id);
}

WaitingLines::Held WaitingLines::heldFor(const Lane& lane) const {
    return {countIn(heldByAccount_, lane.account), countIn(heldByQueue_, {lane.account, lane.queue}),
            countIn(heldByOwner_, lane.owner)};
}

// Of the tenth that is kept, a queue may take places until it has as many as are left. An account that has many
// already leaves half of the tenth to others, however many queues it uses.
int64_t WaitingLines::roomAmong(int64_t places, const Held& held) const {
    const int64_t kept = places / 10;
    const int64_t free = places - held_;
    const int64_t forOthers = held.byAccount >= kept ? kept / 2 : 0;
    return std::max(free - kept, std::min(free - forOthers, (free - held.byQueue + 1) / 2));
}

// A queue with no job in the scheduler may always try one, since the scheduler's room is only an estimate.
std::pair<int64_t, const char*> WaitingLines::roomFor(const Lane& lane) const {
    if (lane.isInReservation) return {kEndlessRoom, ""};
    const Held held = heldFor(lane);
    const int64_t inScheduler =
        std::max<int64_t>(roomAmong(schedulersRoom_.value_or(kEndlessRoom), held), held.byQueue == 0 ? 1 : 0);
    const int64_t places = settings_.limits.maxSubmitted.get();
    const std::shared_ptr<const Vo> vo = settings_.vo(lane.vo);
    const int64_t ofVo = vo ? vo->placesAmong(places).value_or(kEndlessRoom) : kEndlessRoom;
    using Room = std::pair<int64_t, const char*>;
    return std::min(
        {Room{std::max<int64_t>(settings_.limits.maxSubmittedPerUser->value_or(kEndlessRoom) - held.byOwner, 0),
              "limits.max_submitted_per_user"},
         Room{ofVo - countIn(heldByVo_, lane.vo), "its VO's share of limits.max_submitted"},
         Room{roomAmong(places, held), "limits.max_submitted"},
         Room{inScheduler, "its own table of jobs is nearly full"}},
        [](const Room& one, const Room& other) {
            return std::max<int64_t>(one.first, 0) < std::max<int64_t>(other.first, 0);
        });
}

bool WaitingLines::isReady(const Lines::value_type& line) const {
    return !line.second.jobs.empty() && roomFor(line.first).first > 0;
}

// Jobs that come faster than they can go one by one are left to gather for a moment, or each would be picked as it
// comes and none would ever be merged.
bool WaitingLines::isGathering(const Line& line, const PickTerms& terms) {
    constexpr Milliseconds kBetweenArrays(100);
    constexpr Milliseconds kLongestWaitForOthers(500);
    const Job& first = *line.jobs.begin()->second;
    if (first.isMember() || std::ssize(line.jobs) >= terms.largestArray(first)) return false;
    return terms.now < line.lastMerge + kBetweenArrays ||
           (countIn(line.picked, "") >= kFewestMerged && terms.now < line.lastPick + kLongestWaitForOthers);
}

void WaitingLines::take(Lines::value_type& line, JobsInOrder::iterator job, Pick& pick) {
    const JobPtr& taken = pick.jobs.emplace_back(std::move(job->second));
    line.second.jobs.erase(job);
    absent_[taken->id] = {line.first, taken};
    countPlace(line.first, +1);
    ++line.second.picked[taken->sweepId()];
}

Pick WaitingLines::takeTurn(Lines::value_type& line, int64_t most, int64_t from) {
    Line& own = line.second;
    own.lastTurn = ++turns_;
    auto next = own.jobs.lower_bound(from);
    const std::string sweep = next->second->sweepId();
    Pick pick;
    do {
        take(line, next++, pick);
    } while (--most > 0 && !sweep.empty() && next != own.jobs.end() && next->second->sweepId() == sweep);
    return pick;
}

// The first job, with those of its shape that are not far behind it, if they are enough for an array.
Pick WaitingLines::takeAlike(Lines::value_type& line, int64_t most) {
    constexpr int kMostPassedInARow = 64;
    Line& own = line.second;
    const size_t shape = shapeOf(*own.jobs.begin()->second);
    std::vector<JobsInOrder::iterator> alike;
    int passed = 0;
    for (auto at = own.jobs.begin(); at != own.jobs.end() && std::ssize(alike) < most && passed < kMostPassedInARow;
         ++at) {
        passed = shapeOf(*at->second) == shape ? 0 : passed + 1;
        if (passed == 0) alike.push_back(at);
    }
    if (std::ssize(alike) < kFewestMerged) return takeTurn(line, 1);
    own.lastTurn = ++turns_;
    Pick pick;
    for (const JobsInOrder::iterator& job : alike) take(line, job, pick);
    return pick;
}

// The jobs behind the first are tried from the newest back, since that is the least likely to be of the same batch.
Pick WaitingLines::takeProbe(Lines::value_type& line, Passage passage) {
    Line& own = line.second;
    own.window = kWindowAfterAProbe;
    own.probesBehind = passage == Passage::ProbeAny && !own.probesBehind;
    if (!own.probesBehind) return {takeTurn(line, 1).jobs, true};
    auto after = own.jobs.lower_bound(own.lastProbed);
    if (after == own.jobs.begin() || std::prev(after) == own.jobs.begin()) after = own.jobs.end();
    own.lastProbed = std::prev(after)->first;
    return {takeTurn(line, 1, own.lastProbed).jobs, true};
}

std::vector<Pick> WaitingLines::pick(const PickTerms& terms) {
    schedulersRoom_ = terms.schedulersRoom;
    std::erase_if(lines_, [](const auto& line) { return line.second.jobs.empty() && line.second.picked.empty(); });
    std::vector<Lines::value_type*> inTurn;
    for (Lines::value_type& line : lines_) inTurn.push_back(&line);
    std::ranges::stable_sort(inTurn, {}, [](const auto* line) { return line->second.lastTurn; });

    // A few full arrays may be under way beyond the window, so that one is prepared while another is stored.
    const auto canGo = [&](const Lines::value_type& line) {
        if (!isReady(line)) return false;
        const Line& own = line.second;
        const Job& first = *own.jobs.begin()->second;
        const int64_t picked = countIn(own.picked, first.sweepId());
        if (picked < own.window) return true;
        const int64_t largest = terms.largestArray(first);
        return own.window == kWidestWindow && (first.isMember() || own.lastMerge == own.lastPick) &&
               std::ssize(own.jobs) >= largest && picked < kArraysUnderWay * largest;
    };

    std::vector<Pick> picks;
    std::vector<Lines::value_type*> open;
    for (Lines::value_type* line : inTurn) {
        const bool isDue = canGo(*line) && !isGathering(line->second, terms);
        const Passage passage = isDue ? terms.passageOf(line->first) : Passage::Closed;
        if (passage == Passage::Open) open.push_back(line);
        if (passage == Passage::Probe || passage == Passage::ProbeAny) picks.push_back(takeProbe(*line, passage));
    }

    const auto rank = [&](const Lines::value_type* line) {
        const Held held = heldFor(line->first);
        return std::tuple(!line->first.isInReservation, held.byAccount, held.byQueue, held.byOwner,
                          line->second.lastTurn);
    };
    while (!open.empty() && picks.size() < terms.mostTurns) {
        const auto next = std::ranges::min_element(open, {}, rank);
        if (!canGo(**next)) {
            open.erase(next);
            continue;
        }
        Line& own = (*next)->second;
        const Job& first = *own.jobs.begin()->second;
        const int64_t largest = terms.largestArray(first);
        const int64_t share = divideRoundingUp(roomFor((*next)->first).first, std::ssize(open));
        const int64_t most = largest == 1 ? 1 : std::min({kArraysInATurn * largest, kLargestArray, share});
        if (first.isMember()) {
            picks.push_back(takeTurn(**next, most));
            continue;
        }
        picks.push_back(takeAlike(**next, own.window < kWidestWindow ? std::min(most, own.window) : most));
        own.lastPick = terms.now;
        if (picks.back().jobs.size() > 1) own.lastMerge = terms.now;
        if (picks.back().jobs.size() == 1 && countIn(own.picked, "") >= own.window) open.erase(next);
    }
    return picks;
}

std::vector<Lane> WaitingLines::busyLanes() const {
    std::vector<Lane> lanes;
    for (const auto& [lane, line] : lines_) {
        if (!line.jobs.empty() || !line.picked.empty()) lanes.push_back(lane);
    }
    return lanes;
}

std::vector<JobPtr> WaitingLines::waitingIn(const Lane& lane) const {
    const auto line = lines_.find(lane);
    return line == lines_.end() ? std::vector<JobPtr>() : jobsIn(line->second.jobs);
}

std::optional<std::string> WaitingLines::whyHeldBack(const Job& job) const {
    const auto [room, limit] = roomFor(Lane::of(job));
    if (room > 0 || absent_.contains(job.id)) return std::nullopt;
    return fmt::format("waiting until the scheduler has fewer jobs ({})", limit);
}

}  // namespace gridgate
