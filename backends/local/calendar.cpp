#include "backends/local/calendar.h"

namespace gridgate::local {
namespace {

Room leastOf(Room one, Room other) {
    return {std::min(one.cpus, other.cpus), std::min(one.memory, other.memory)};
}

bool holds(Room free, Room need) {
    return need.cpus <= free.cpus && need.memory <= free.memory;
}

}  // namespace

void Calendar::book(Booker booker, Instant start, Instant end, Room room) {
    if (end <= std::max(start, origin_)) return;
    changes_.push_back({std::max(start, origin_), booker, room});
    changes_.push_back({end, booker, {-room.cpus, {-room.memory.count}}});
    steps_.clear();
}

const std::vector<Calendar::Step>& Calendar::steps() const {
    if (!steps_.empty()) return steps_;
    std::ranges::sort(changes_, {}, &Change::moment);
    ByBooker left = {capacity_, capacity_, capacity_};  // negative where more is booked than there is
    ByBooker least = left;
    auto change = changes_.begin();
    for (Instant start = origin_;; start = change->moment) {
        for (; change != changes_.end() && change->moment == start; ++change) {
            for (auto counted = static_cast<size_t>(change->booker); counted < left.size(); ++counted) {
                left[counted].cpus -= change->taken.cpus;
                left[counted].memory.count -= change->taken.memory.count;
            }
        }
        ByBooker free;
        for (size_t i = 0; i < left.size(); ++i) {
            free[i] = {std::max<int64_t>(left[i].cpus, 0), std::max(left[i].memory, Bytes{})};
            least[i] = leastOf(least[i], free[i]);
        }
        steps_.push_back({start, free, least});
        if (change == changes_.end()) return steps_;
    }
}

Room Calendar::freeDuring(Instant start, Instant end, Booker weakest) const {
    const std::vector<Step>& all = steps();
    const auto counted = static_cast<size_t>(weakest);
    const auto first = std::ranges::upper_bound(all, std::max(start, origin_), {}, &Step::start) - 1;
    const auto last = std::max(first + 1, std::ranges::lower_bound(all, end, {}, &Step::start)) - 1;
    if (first == all.begin()) return last->leastSoFar.at(counted);
    Room least = capacity_;
    for (auto step = first; step <= last; ++step) least = leastOf(least, step->free.at(counted));
    return least;
}

bool Calendar::fits(Instant start, Instant end, Room need, Booker weakest) const {
    return holds(freeDuring(start, end, weakest), need);
}

Instant Calendar::earliest(Milliseconds length, Room need) const {
    std::optional<Instant> start;
    for (const Step& step : steps()) {
        if (start && step.start >= *start + length) break;
        if (!holds(step.free.back(), need)) start.reset();
        if (holds(step.free.back(), need) && !start) start = step.start;
    }
    return start.value_or(steps().back().start);
}

}  // namespace gridgate::local
