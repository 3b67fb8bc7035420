#include "backends/command/command_backend.h"

#include <atomic>
#include <span>

#include "model/batches.h"
#include "model/error.h"
#include "system/log.h"

namespace gridgate {
namespace {

constexpr size_t kMostIdsInACommand = 200;
constexpr size_t kMostIdsInALookUp = 500;
constexpr int kMostCommandsForOneRefusal = 32;

bool isOutage(const Status& status) {
    return status.verdict == Verdict::TryAgain || status.verdict == Verdict::Unknown;
}

// Without colours, quotes and punctuation. A word keeps the dots and dashes inside it, which ids have.
Strings plainWordsOf(std::string text) {
    for (size_t at = 0; (at = text.find("\x1B[", at)) != std::string::npos;)
        text.replace(at, text.find_first_not_of("0123456789;", at + 2) - at + 1, " ");
    std::ranges::replace_if(
        text,
        [](char c) {
            return !madeOf({&c, 1}, "._-");
        },
        ' ');
    Strings plain = words(text);
    for (std::string& word : plain) word.erase(word.find_last_not_of("._-") + 1);
    std::erase(plain, "");
    return plain;
}

// A listing that has failed for the account that ran it, and may work for others.
struct AccountError : Error {
    using Error::Error;
};

template <class List>
auto answerOf(List list) -> Result<decltype(list())> {
    try {
        return list();
    } catch (const AccountError& error) {
        return Status{Verdict::TryAgain, error.what(), Scope::Account};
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
    return Status{Verdict::Unknown, "there is no id in the answer: " + wordsOf(reply, program), Scope::Job};
}

Result<std::string> CommandBackend::submit(const Submission& submission) {
    Invocation invocation = submitCommand(submission);
    invocation.account = submission.launch.account.name;
    const Reply reply = run(invocation);
    const std::optional<std::string> id = submittedId(reply);
    return idOrFailure(id ? id : rewordedId(reply), reply, invocation.arguments.front());
}

// An id is plain if it follows a word that announces one, and no other id does. Where there is any doubt, the service
// looks for the job by its tag instead.
std::optional<std::string> CommandBackend::rewordedId(const Reply& reply) const {
    static const Strings announcing = words("job job-array jobid job_id job-id id cluster submitted");
    static const Strings between = words("is as number no");
    if (!reply.done()) return std::nullopt;
    std::set<std::string> ids;
    bool isAnnounced = false;
    for (const std::string& word : plainWordsOf(reply.out + "\n" + reply.err)) {
        if (const auto id = isAnnounced ? idFromWord(word) : std::nullopt) ids.insert(*id);
        isAnnounced = isAmong(lowerCase(word), announcing) || (isAnnounced && isAmong(lowerCase(word), between));
    }
    return ids.size() == 1 ? std::optional(*ids.begin()) : std::nullopt;
}

std::optional<Status> CommandBackend::dryRun(const Submission& submission) {
    const Strings flags = dryRunFlags();
    if (flags.empty()) return std::nullopt;
    Invocation invocation = runAs(submission.launch.account.name, submitCommand(submission));
    invocation.arguments.insert(invocation.arguments.begin() + 1, flags.begin(), flags.end());
    return Status(run(invocation));
}

Invocation CommandBackend::withFile(Strings command, const Path& file, const std::string& text,
                                    const char* inputWord) const {
    const bool asFile = executor_.settings().scriptAsFile;
    if (asFile || inputWord != nullptr) command.emplace_back(asFile ? file.c_str() : inputWord);
    return {std::move(command), asFile ? "" : text};
}

// After an outage, each further command would only wait for its own timeout.
std::vector<Status> CommandBackend::control(JobAction action, const std::vector<JobHandle>& jobs) {
    std::map<std::string, std::vector<size_t>> byAccount;
    for (size_t i = 0; i < jobs.size(); ++i) byAccount[jobs[i].account].push_back(i);

    std::vector<Status> results(jobs.size());
    std::optional<Status> outage;
    for (const auto& [account, places] : byAccount) {
        if (outage && outage->scope != Scope::Scheduler) outage.reset();
        for (size_t first = 0; first < places.size(); first += kMostIdsInACommand) {
            Strings ids;
            for (size_t i = first; i < std::min(places.size(), first + kMostIdsInACommand); ++i)
                ids.push_back(jobs[places[i]].nativeId);
            const std::vector<Status> some =
                outage ? std::vector(ids.size(), *outage) : controlSome(action, account, ids);
            for (size_t i = 0; i < ids.size(); ++i) results[places[first + i]] = some[i];
            if (const auto failed = std::ranges::find_if(some, isOutage); failed != some.end())
                outage = {Verdict::TryAgain, failed->reason, failed->scope};
        }
    }
    return results;
}

// One refusal fails the whole command, which may still have moved the other jobs. A look at them tells which it did.
// The rest are asked for again in halves.
std::vector<Status> CommandBackend::controlSome(JobAction action, const std::string& account,
                                                const Strings& nativeIds) {
    const Status together = sendControl(action, account, nativeIds);
    std::vector<Status> results(nativeIds.size(), together);
    if (together.verdict != Verdict::Refused || nativeIds.size() == 1) return results;

    const Result<Jobs> listed = lookUp(account, nativeIds);
    std::map<std::string, std::optional<Phase>> phases;
    for (const SchedulerJob& job : listed.value) phases[jobKey(job.info.jobId)] = job.phase;
    std::vector<size_t> unmoved;
    for (size_t i = 0; i < nativeIds.size(); ++i) {
        const bool hasMoved = listed.done() && hasTakenEffect(action, phases[jobKey(nativeIds[i])]);
        results[i] = hasMoved ? Status{} : Status{Verdict::TryAgain, together.reason, Scope::Job};
        if (!hasMoved) unmoved.push_back(i);
    }

    std::vector<std::span<const size_t>> parts;
    const auto halve = [&](std::span<const size_t> part) {
        if (!part.empty()) parts.push_back(part.subspan(part.size() / 2));
        if (part.size() > 1) parts.push_back(part.first(part.size() / 2));
    };
    halve(unmoved);
    for (int sent = 0; sent < kMostCommandsForOneRefusal && !parts.empty(); ++sent) {
        const std::span<const size_t> part = parts.back();
        parts.pop_back();
        Strings ids;
        for (const size_t i : part) ids.push_back(nativeIds[i]);
        const Status status = sendControl(action, account, ids);
        if (status.verdict == Verdict::Refused && part.size() > 1) {
            halve(part);
            continue;
        }
        for (const size_t i : part) results[i] = status;
        if (isOutage(status)) break;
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
        if (!each.info.owner.empty() && each.info.owner != executor_.operatorName()) {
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

Status CommandBackend::alter(const Alteration& alteration) {
    for (const ChangeCommand& command : translator().changeCommands(alteration)) {
        Invocation invocation{command.arguments};
        if (!command.zone.empty()) invocation.environment = {{"TZ", command.zone}};
        if (Status result = verdictOnChange(run(invocation)); !result.done()) return result;
    }
    return {};
}

Status CommandBackend::unreserve(const std::string& nativeId) {
    Status result = removeReservation(nativeId);
    if (result.done()) return result;
    const Result<Reservations> listed = reservations();
    const auto isIt = [&](const SchedulerReservation& each) { return each.info.reservationName == nativeId; };
    return listed.done() && std::ranges::none_of(listed.value, isIt) ? Status{} : result;
}

Result<Backend::Jobs> CommandBackend::poll() {
    return renamed(answerOf([&] { return listJobs(); }));
}

Result<Backend::Jobs> CommandBackend::findTagged(const std::string& account) {
    return renamed(answerOf([&] { return listOwn(account, {}); }));
}

Result<Backend::Jobs> CommandBackend::lookUp(const std::string& account, const Strings& nativeIds) {
    Strings possible;
    std::ranges::copy_if(nativeIds, std::back_inserter(possible),
                         [&](const std::string& id) { return mayBeJobId(id); });
    return renamed(answerOf([&] {
        Jobs found;
        inBatches(possible, kMostIdsInALookUp,
                  [&](const Strings& some) { std::ranges::move(listOwn(account, some), std::back_inserter(found)); });
        return found;
    }));
}

Result<Backend::Jobs> CommandBackend::finalRecords(const std::vector<JobHandle>& jobs, const std::string& account) {
    return renamed(answerOf([&] { return listEnded(jobs, account); }));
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
    if (!answered && !invocation.account.empty() &&
        (reply.scope == Scope::Account || reply.verdict == Verdict::Refused))
        throw AccountError(ErrorKind::Unavailable, Problem{reply.reason});
    if (!answered) fail(ErrorKind::Unavailable, "{}", reply.reason);
    if (!hasRecords && (!saysEmpty || executor_.hintsAtOutage(reply, program)))
        fail(ErrorKind::Unavailable, "the answer is not a listing: {}", wordsOf(reply, program));

    constexpr size_t kMostRemembered = 1000;
    const Lock lock(reportedMutex_);
    if (reported_.size() > kMostRemembered) reported_.clear();
    for (const std::string& record : unreadable) {
        const auto [text, isNew] = reported_.insert(excerpt(record, 200));
        if (isNew) log::warning("{} printed a record that cannot be read: {}", program, *text);
    }
}

}  // namespace gridgate
