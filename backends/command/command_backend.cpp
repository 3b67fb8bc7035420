#include "backends/command/command_backend.h"

#include <atomic>

#include "model/error.h"
#include "system/log.h"
#include "system/parallel.h"

namespace gridgate {
namespace {

constexpr size_t kBacklog = 16;
constexpr size_t kMostIdsInACommand = 200;

template <class List>
auto answerOf(List list) -> Result<decltype(list())> {
    try {
        return list();
    } catch (const Error& error) {
        return Status{Verdict::TryAgain, error.what()};
    }
}

// Empty if the reservation is all that was ordered.
std::string shortfallOf(const ReservationInfo& granted, const ReservationOrder& order) {
    if (granted.startTime > order.window.start + Seconds(60) ||
        (granted.endTime && *granted.endTime < order.window.end)) {
        return fmt::format("the scheduler granted another time, from {}",
                           formatTime(granted.startTime.value_or(Time())));
    }
    const std::optional<int64_t> slots = granted.totalSlots();
    if (!slots || slots >= order.slots) return "";
    return fmt::format("the scheduler granted only {} of the {} slots", *slots, *order.slots);
}

}  // namespace

Result<std::string> CommandBackend::idOrFailure(const std::optional<std::string>& id, const Reply& reply,
                                                std::string_view program) {
    if (id) return *id;
    if (!reply.done()) return Status(reply);
    return Status{Verdict::Unknown, "there is no id in the answer: " + wordsOf(reply, program)};
}

std::vector<Result<std::string>> CommandBackend::submit(const std::vector<Submission>& batch) {
    std::vector<Result<std::string>> results(batch.size(), Status{});
    std::atomic<const Status*> outage = nullptr;
    // Commands that overlap may overtake each other, which is worth it only for a backlog.
    const size_t threads = batch.size() < kBacklog ? 1 : limits_.parallelSubmissions;
    inParallel(batch.size(), threads, [&](size_t i) {
        // If the scheduler is not answering, each of the rest would only wait for its own timeout.
        if (const Status* failure = outage) {
            results[i] = Status{Verdict::TryAgain, failure->reason};
            return;
        }
        Invocation invocation = submitCommand(batch[i]);
        invocation.account = batch[i].launch.account.name;
        const Reply reply = run(invocation);
        results[i] = idOrFailure(submittedId(reply), reply, invocation.arguments.front());
        if (!results[i].done() && results[i].verdict != Verdict::Refused) outage = &results[i];
    });
    confirmRefusals(batch, results);
    return results;
}

// No list of phrases is complete. So a failure ends a job only if the scheduler is answering and does not have it.
// The refusal of an array ends none.
void CommandBackend::confirmRefusals(const std::vector<Submission>& batch, std::vector<Result<std::string>>& results) {
    std::map<std::string, Result<Jobs>> byAccount;
    for (size_t i = 0; i < batch.size(); ++i) {
        const Launch& launch = batch[i].launch;
        if (results[i].verdict != Verdict::Refused || !launch.tasks.empty()) continue;
        if (!byAccount.contains(launch.account.name))
            byAccount.emplace(launch.account.name, findTagged(launch.account.name));
        const Result<Jobs>& listed = byAccount.at(launch.account.name);
        const auto found = std::ranges::find_if(
            listed.value, [&](const SchedulerJob& each) { return each.isActivity(launch.id, launch.account.name); });
        if (!listed.done()) results[i].verdict = Verdict::Unknown;
        if (found != listed.value.end()) results[i] = found->info.jobId;
    }
}

std::vector<Status> CommandBackend::control(JobAction action, const std::vector<JobHandle>& jobs) {
    std::map<std::string, std::vector<size_t>> byAccount;
    for (size_t i = 0; i < jobs.size(); ++i) byAccount[jobs[i].account].push_back(i);

    std::vector<Status> results(jobs.size());
    for (const auto& [account, places] : byAccount) {
        for (size_t first = 0; first < places.size(); first += kMostIdsInACommand) {
            Strings ids;
            for (size_t i = first; i < std::min(places.size(), first + kMostIdsInACommand); ++i)
                ids.push_back(jobs[places[i]].nativeId);
            const Status together = sendControl(action, account, ids);
            // One refusal fails the command, and only asking again for each job tells whose it was.
            const bool unclear = together.verdict == Verdict::Refused && ids.size() > 1;
            for (size_t i = 0; i < ids.size(); ++i) {
                results[places[first + i]] = unclear ? sendControl(action, account, {ids[i]}) : together;
            }
        }
    }
    return results;
}

Result<ReservationInfo> CommandBackend::reserve(const ReservationOrder& order) {
    const Result<std::string> made = makeReservation(order);
    if (!made.done()) return Status(made);

    const Result<Reservations> listed = reservations();
    for (const SchedulerReservation& each : listed.value) {
        if (each.info.reservationName != made.value) continue;
        const std::string shortfall = shortfallOf(each.info, order);
        if (shortfall.empty()) return each.info;
        if (!each.info.owner.empty() && each.info.owner != runner_.operatorName()) {
            return Status{Verdict::Unknown, fmt::format("the answer named {}, which is not ours", made.value)};
        }
        const Status removed = removeReservation(made.value);
        if (!removed.done())
            log::error("reservation {} is not as ordered, and cannot be removed: {}", made.value, removed.reason);
        return Status{Verdict::Refused, shortfall};
    }
    // The scheduler said that it made it, so it is the caller's even though it cannot be read back yet.
    ReservationInfo asOrdered;
    asOrdered.reservationName = made.value;
    asOrdered.startTime = order.window.start;
    asOrdered.endTime = order.window.end;
    return asOrdered;
}

Status CommandBackend::unreserve(const std::string& nativeId) {
    Status result = removeReservation(nativeId);
    if (result.done()) return result;
    const Result<Reservations> listed = reservations();
    const auto isIt = [&](const SchedulerReservation& each) { return each.info.reservationName == nativeId; };
    return listed.done() && std::ranges::none_of(listed.value, isIt) ? Status{} : result;
}

Result<Backend::Jobs> CommandBackend::poll() {
    return answerOf([&] { return listJobs(); });
}

Result<Backend::Jobs> CommandBackend::findTagged(const std::string& account) {
    return answerOf([&] { return listTagged(account); });
}

Result<Backend::Jobs> CommandBackend::finalRecords(const std::vector<JobHandle>& jobs) {
    return answerOf([&] { return listEnded(jobs); });
}

Result<std::vector<HostInfo>> CommandBackend::hosts() {
    return answerOf([&] { return listHosts(); });
}

Result<std::vector<QueueInfo>> CommandBackend::queues() {
    return answerOf([&] { return listQueues(); });
}

Result<Backend::Reservations> CommandBackend::reservations() {
    return answerOf([&] { return listReservations(); });
}

void CommandBackend::checkListing(const Invocation& invocation, const Reply& reply, bool hasRecords, bool saysEmpty,
                                  const Strings& unreadable) {
    const std::string& program = invocation.arguments.front();
    // Some commands count having nothing to list as a failure.
    const bool answered = reply.done() || (reply.verdict == Verdict::Refused && saysEmpty && !hasRecords);
    if (!answered) fail(ErrorKind::Unavailable, "{}", reply.reason);
    if (!hasRecords && (!saysEmpty || runner_.hintsAtOutage(reply, program)))
        fail(ErrorKind::Unavailable, "the answer is not a listing: {}", wordsOf(reply, program));

    constexpr size_t kMostRemembered = 1000;
    const std::lock_guard lock(reportedMutex_);
    if (reported_.size() > kMostRemembered) reported_.clear();
    for (const std::string& record : unreadable) {
        const auto [text, isNew] = reported_.insert(excerpt(record, 200));
        if (isNew) log::warning("{} printed a record that cannot be read: {}", program, *text);
    }
}

}  // namespace gridgate
