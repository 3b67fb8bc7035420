#include "service/records/sweep_tally.h"

#include <fmt/core.h>

namespace gridgate {
namespace {

constexpr SubState kBusiestFirst[] = {
    SubState::Running,    SubState::StagingOut, SubState::Cancelling, SubState::Suspended,     SubState::Queued,
    SubState::Submitting, SubState::StagingIn,  SubState::Accepted,   SubState::AwaitingFiles, SubState::Held};

template <class Key>
void addToCount(std::map<Key, int64_t>& counts, Key key, int64_t number) {
    if ((counts[key] += number) == 0) counts.erase(key);
}

}  // namespace

void SweepTally::count(const Job& member, int64_t number) {
    if (member.started) firstStart_ = std::min(firstStart_.value_or(*member.started), *member.started);
    if (!member.isEnded()) return addToCount(unfinished_, member.subState, number);
    addToCount(ended_, member.outcome.value(), number);
    lastEnd_ = std::max(lastEnd_, member.finished());
}

Outcome SweepTally::outcomeOfAll(int64_t members) const {
    const auto number = [&](Outcome outcome) { return ended_.contains(outcome) ? ended_.at(outcome) : 0; };
    if (number(Outcome::Succeeded) == members) return Outcome::Succeeded;
    return number(Outcome::Succeeded) + number(Outcome::Cancelled) == members ? Outcome::Cancelled : Outcome::Failed;
}

void SweepTally::describe(Job& sweep) const {
    Strings counts;
    for (const auto& [state, number] : unfinished_) counts.push_back(fmt::format("{} {}", number, nameOf(state)));
    for (const auto& [outcome, number] : ended_) counts.push_back(fmt::format("{} {}", number, nameOf(outcome)));
    sweep.reason = fmt::format("a sweep of {}: {}", sweep.size, join(counts, ", "));
    // After a restart, the tally knows the times of only some of the members that had ended.
    if (firstStart_) sweep.started = std::min(sweep.started.value_or(*firstStart_), *firstStart_);
    sweep.hasRun = sweep.started.has_value();

    const auto* busiest =
        std::ranges::find_if(kBusiestFirst, [&](SubState state) { return unfinished_.contains(state); });
    sweep.subState = busiest == std::end(kBusiestFirst) ? SubState::Ended : *busiest;
    sweep.status = sweep.subState == SubState::Running     ? JobStatus::Running
                   : sweep.subState == SubState::Suspended ? JobStatus::Suspended
                                                           : JobStatus::Pending;
    if (!sweep.isEnded()) return;
    sweep.status = JobStatus::Done;
    sweep.outcome = outcomeOfAll(sweep.size);
    sweep.ended = lastEnd_;
}

}  // namespace gridgate
