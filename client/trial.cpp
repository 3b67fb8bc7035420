#include "client/trial.h"

#include <csignal>
#include <thread>

#include "client/document_files.h"
#include "client/terminal.h"

namespace gridgate::client {
namespace {

volatile std::sig_atomic_t interrupted = 0;

void noteInterruption(int signal) {
    interrupted = 1;
    std::signal(signal, SIG_DFL);
}

std::string stateOf(const JobInfo& job) {
    const std::string native =
        job.jobId.empty()
            ? ""
            : fmt::format(" (job {}, {})", job.jobId, job.nativeState.empty() ? "not listed" : job.nativeState);
    return ActivityAnswer{job.activityId, job, std::nullopt}.state() + native;
}

}  // namespace

Trial::Trial(Service& service, const SelftestOptions& options) : service_(service), options_(options) {
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, noteInterruption);
}

bool Trial::wasInterrupted() {
    return interrupted != 0;
}

std::string Trial::submit(const std::string& name, Strings script, JobFlags flags) {
    script.insert(script.begin(), {"/bin/sh", "-c"});
    forms::JobDraft draft(jobForCommand(script), {});
    flags.name = "gridgate-selftest-" + name;
    if (flags.reservation.empty()) flags.queue = options_.queue;
    if (flags.time.empty()) flags.time = "5m";
    applyFlags(draft, flags, true);
    if (!draft.problems().empty()) throw Error(ErrorKind::Invalid, draft.problems());
    const xml::Element& definition = draft.document();
    aboutFile("", [&] { jobs_.push_back(service_.createActivity(definition)); });
    return jobs_.back();
}

std::string Trial::reserve() {
    const xml::Element definition = reservationFromFlags({.duration = "15m", .slots = 1, .name = "gridgate-selftest"});
    return reservations_.emplace_back(service_.createReservation(definition).reservationName);
}

void Trial::awaitThat(const std::function<std::string()>& look) const {
    const ProgressLine progress;
    const auto deadline = std::chrono::steady_clock::now() + Seconds(options_.timeout);
    for (std::string awaited = look(); !awaited.empty(); awaited = look()) {
        if (wasInterrupted()) fail(ErrorKind::Unavailable, "interrupted");
        if (std::chrono::steady_clock::now() >= deadline)
            fail(ErrorKind::Unavailable, "after {} (--timeout), still {}", readable(Seconds(options_.timeout)),
                 awaited);
        progress.show(awaited);
        std::this_thread::sleep_for(Milliseconds(200));
    }
}

JobInfo Trial::await(const std::string& id, const std::function<bool(const JobInfo&)>& reached) {
    JobInfo job;
    awaitThat([&] {
        job = service_.list<JobInfo>({.names = {id}}).records.at(0);
        if (reached(job)) return std::string();
        if (job.subState == SubState::Ended) fail(ErrorKind::WrongState, "{}", stateOf(job));
        return stateOf(job);
    });
    return job;
}

JobInfo Trial::awaitState(const std::string& id, SubState state) {
    return await(id, [&](const JobInfo& job) { return job.subState == state; });
}

JobInfo Trial::awaitOutcome(const std::string& id, Outcome outcome) {
    return await(id, [&](const JobInfo& job) { return job.outcome == outcome; });
}

void Trial::control(JobAction action, const std::string& id) {
    if (const std::optional<Error> error = service_.control(action, {id}).at(0).error) throw Error(*error);
}

std::string Trial::output(const std::string& id, bool standardError) {
    std::string text;
    service_.download(streamRoute(id, standardError), [&](std::string_view bytes) { text += bytes; });
    return text;
}

std::string Trial::cleanUp() {
    interrupted = 0;
    Strings left;
    for (const ActivityAnswer& job : service_.statuses(jobs_)) {
        if (!job.isSettled()) left.push_back(job.id);
    }
    service_.control(JobAction::Cancel, left);
    for (const std::string& name : reservations_) {
        if (!isOver(service_.list<ReservationInfo>({.names = {name}}).records.at(0).state))
            service_.cancelReservation(name, /*force=*/true);
    }
    for (const std::string& id : left) awaitState(id, SubState::Ended);
    return left.empty() ? "nothing is left running" : "cancelled " + join(left, ", ");
}

}  // namespace gridgate::client
