#include "backends/reservation_windows.h"

#include "model/error.h"

namespace gridgate {
namespace {

// A client that sends its own "now" is a little late by the time that it is heard.
constexpr Seconds kLateStartAllowed(60);

// Starts at or before the wanted start, unless that has passed, and lasts to the wanted end.
Interval covering(const TimeWindow& window, const ReservationAbility& ability, Time now) {
    const Time wanted = *window.start;
    if (wanted < now - kLateStartAllowed) {
        failElement(ErrorKind::Invalid, "StartTime", "{} is in the past (it is now {}); leave it out to start at once",
                    formatTime(wanted), formatTime(now));
    }
    const Time soonest = roundedUp(now + std::min(ability.lead, Seconds(1)), ability.step);
    const Time start = std::max(roundedDown(wanted, ability.step), soonest);
    const Time end = window.end ? *window.end : std::max(wanted, start) + *window.duration;
    return {start, start + roundedUp(end - start, ability.step)};
}

}  // namespace

Seconds roundedUp(Seconds length, Seconds step) {
    return divideRoundingUp(length.count(), step.count()) * step;
}

Time roundedUp(Time time, Seconds step) {
    return Time(roundedUp(time.time_since_epoch(), step));
}

Time soonestStart(Time wanted, const ReservationAbility& ability, Time now) {
    return roundedUp(std::max(wanted, now + ability.lead), ability.step);
}

Interval windowAfter(const Interval& present, const ReservationChange& change, const ReservationAbility& ability,
                     Time now) {
    if (change.end && change.duration)
        failElement(ErrorKind::Invalid, "EndTime", "cannot go with a Duration; keep one");
    if (!change.start && !change.end && !change.duration) return present;
    const bool moves = change.start.value_or(present.start) != present.start;
    if (moves && present.start <= now)
        failElement(ErrorKind::ReservationRefused, "StartTime", "cannot be changed, since the reservation has begun");
    const Seconds length = change.duration.value_or(present.length());
    Interval window =
        moves ? covering({change.start, change.end, length}, ability, now)
              : Interval{present.start, roundedUp(change.end.value_or(present.start + length), ability.step)};
    if (window.end <= std::max(window.start, now) || window.end > kLatestEnd) {
        failElement(ErrorKind::Invalid, change.end ? "EndTime" : "Duration",
                    "would end it at {}; that must be after its start, after now, and before the year 9999",
                    formatTime(window.end));
    }
    window.end = std::max(window.end, window.start + ability.shortest);
    return window;
}

bool hasRoomToMove(const TimeWindow& window) {
    return window.duration && (!window.start || (window.end && *window.end - *window.start > window.duration));
}

std::vector<Interval> windowsToTry(const TimeWindow& window, const ReservationAbility& ability, Time now,
                                   const std::set<Time>& knownEnds) {
    if (window.end && *window.end <= now) {
        failElement(ErrorKind::Invalid, "EndTime", "{} is in the past (it is now {})", formatTime(*window.end),
                    formatTime(now));
    }
    const Time soonest = soonestStart(window.start.value_or(now), ability, now);

    std::vector<Interval> windows;
    if (hasRoomToMove(window)) {
        std::set<Time> starts = {soonest};
        for (const Time end : knownEnds)
            starts.insert(std::max(soonest, roundedUp(end, std::max(ability.step, ability.period))));
        for (const Time start : starts) {
            if (windows.size() == kMostWindowsTried || (window.end && start + *window.duration > *window.end)) break;
            windows.push_back({start, start + roundedUp(*window.duration, ability.step)});
        }
    } else if (window.start) {
        windows.push_back(covering(window, ability, now));
    } else {
        windows.push_back({soonest, roundedUp(*window.end, ability.step)});
    }
    if (windows.empty() || windows.front().length() <= Seconds(0)) {
        failElement(ErrorKind::Invalid, "TimeWindow", "has too little time left: the earliest possible start is {}",
                    formatTime(soonest));
    }
    return windows;
}

std::vector<std::optional<int64_t>> sizesToTry(const ReservationRequest& request) {
    if (request.additionalSlots == 0) return {request.slots};
    return {request.slots.value() + request.additionalSlots, request.slots};
}

}  // namespace gridgate
