// The parts of ReservationManager that look for room, and book nothing.
#include "ardl/reservation_definition.h"
#include "backends/reservation_windows.h"
#include "backends/translation.h"
#include "service/reservations/reservation_manager.h"

namespace gridgate {

Availability ReservationManager::availability(const xml::Element& definition, const Span& span) const {
    const ReservationRequest request = ardl::read(definition, settings_.ignoredNamespaces);
    return xml::locatingProblems(definition, [&] {
        const ReservationAbility& ability = checkReservation(request, cluster_.capabilities());
        const TimeWindow& own = request.window;
        const Time now = system_.time();
        const Time from = soonestStart(span.from.value_or(own.start.value_or(now)), ability, now);
        const Seconds length = own.duration ? *own.duration : own.end.value() - own.start.value_or(from);
        const Time until = span.until.value_or(own.duration && own.end ? *own.end : from + length + kUsualSpan);
        if (length <= Seconds(0)) failElement(ErrorKind::Invalid, "EndTime", "is in the past");
        if (until <= span.from.value_or(now))
            failElement(ErrorKind::Invalid, "Until", "is {}; it must be after the start of the search",
                        formatTime(until));

        cluster_.awaitFirstClusterPoll();
        const Planner plan = planner();
        const std::vector<QueueInfo> queues = offeredQueues(plan.snapshot(), settings_);
        if (!request.queue.empty() && std::ranges::find(queues, request.queue, &QueueInfo::queueName) == queues.end())
            refuse("Queue", "{} is unknown", excerpt(request.queue));
        return Availability{plan.windows(request, length, {from, std::min(until, kLatestEnd)}),
                            plan.isStale() ? std::optional(true) : std::nullopt};
    });
}

// The planner's windows can be booked, but it may miss earlier ones, so the first few ends of anything are tried too.
std::set<Time> ReservationManager::likelyStarts(const ReservationRequest& request) const {
    constexpr size_t kMostPlanned = 3;
    if (!hasRoomToMove(request.window)) return {};
    const Time from = soonestStart(request.window.start.value_or(system_.time()),
                                   reservationAbility(cluster_.capabilities()), system_.time());
    std::set<Time> starts;
    for (const ReservationInfo& reservation : queries_.reservations().records) {
        if (reservation.endTime > from) starts.insert(*reservation.endTime);
    }
    queries_.forEachUnfinished([&](const JobInfo& job, int64_t /*count*/) {
        if (job.estEndTime >= from)
            starts.insert(*job.estEndTime + Seconds(1));  // its fraction of a second was dropped
    });
    if (!cluster_.knownHosts()) return starts;

    const Seconds length = request.window.duration.value();
    std::vector<Window> planned = planner().windows(request, length, {from, from + length + kFarthestSearch});
    planned.resize(std::min(planned.size(), kMostPlanned));
    while (starts.size() + planned.size() >= kMostWindowsTried) starts.erase(std::prev(starts.end()));
    for (const Window& window : planned) starts.insert(window.start);
    return starts;
}

// The words that end a refusal. They are empty if the planner sees no reason for it, and so could only mislead.
std::string ReservationManager::nextWindowFor(const ReservationRequest& request, Interval refused,
                                              const std::string& without) {
    const Interval span{refused.start, std::min(refused.end + kFarthestSearch, kLatestEnd)};
    const auto next = [&]() -> std::optional<Window> {
        const std::vector<Window> windows = planner(without).windows(request, refused.length(), span);
        return windows.empty() ? std::nullopt : std::optional(windows.front());
    };
    try {
        std::optional<Window> window = next();
        if (window && window->start == refused.start) {  // the last polls are out of date
            cluster_.pollClusterSoon();
            cluster_.pollJobsNow();
            cluster_.pollClusterNow();
            window = next();
        }
        if (!window) return planner().fitOf(request).fitsIdleHosts() ? "; no later window is in sight" : "";
        if (window->start == refused.start) return "";
        const bool isEndless = window->end + std::chrono::minutes(1) >= span.end;
        return fmt::format("; the next window that would fit is from {}{}", formatTime(window->start),
                           isEndless ? " on" : " to " + formatTime(window->end));
    } catch (const Error&) {  // the refusal matters more than the advice
        return "";
    }
}

}  // namespace gridgate
