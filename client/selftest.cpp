// `gridgate selftest`: tries a running service and its scheduler, step by step.
#include "client/terminal.h"
#include "client/trial.h"
#include "system/checklist.h"

namespace gridgate::client {
namespace {

constexpr const char* kAwkwardText = "a  'b' \"c\" $HOME `d` \\ %J #e \u00e9\nf";
constexpr const char* kLongSleep = "exec sleep 280";

void expect(bool holds, std::string_view otherwise) {
    if (!holds) fail(ErrorKind::Invalid, "{}", otherwise);
}

class Selftest {
public:
    Selftest(const ServiceAddress& address, const SelftestOptions& options)
        : options_(options), service_(address), trial_(service_, options) {}

    int run() {
        if (!step("service", [&] { return describeService(); })) return 1;
        checkLists();
        if (checkEndings()) {
            checkControl();
            if (options_.timeLimit) step("time limit", [&] { return reachTimeLimit(); });
            if (options_.reservation) checkReservation();
        }
        const bool wasInterrupted = Trial::wasInterrupted();
        checks_.run("clean-up", [&] { return trial_.cleanUp(); });
        if (wasInterrupted) return 130;
        if (!checks_.passed())
            note("gridgate: for a bug report, start gridgated with --log-commands FILE, repeat this, and send both");
        return checks_.passed() ? 0 : 1;
    }

private:
    bool step(std::string_view subject, const std::function<std::string()>& check) {
        return !Trial::wasInterrupted() && checks_.run(subject, check);
    }

    std::string describeService() {
        const ServiceDescription description = service_.describe();
        expect(description.isAccepting, "it is not accepting new activities");
        return description.text;
    }

    template <class Info>
    std::vector<Info> freshList() {
        Listing<Info> listing = service_.list<Info>({});
        expect(!listing.stale, "the list is stale, since the scheduler cannot be read; see the service's log");
        return std::move(listing.records);
    }

    void checkLists() {
        step("hosts", [&] {
            const std::vector<HostInfo> hosts = freshList<HostInfo>();
            const auto up = std::ranges::count_if(
                hosts, [](const HostInfo& each) { return each.state == HostState::up && each.cpuCount > 0; });
            expect(up > 0, fmt::format("{} are listed, but none is up and has CPUs", hosts.size()));
            return fmt::format("{} listed, {} up", hosts.size(), up);
        });
        step("queues", [&] {
            Strings names;
            for (const QueueInfo& queue : freshList<QueueInfo>()) names.push_back(queue.queueName);
            expect(!names.empty(), "none is listed");
            return excerpt(join(names, ", "));
        });
        step("jobs", [&] { return fmt::format("{} listed", freshList<JobInfo>().size()); });
        step("reservations", [&] { return fmt::format("{} listed", freshList<ReservationInfo>().size()); });
    }

    // They are all submitted first, so that they wait in the queue together. False if they cannot be.
    bool checkEndings() {
        std::string plain, failing, sized;
        const bool submitted = step("submit", [&] {
            plain = trial_.submit("output", {R"(printf %s "$0"; echo error >&2)", kAwkwardText});
            failing = trial_.submit("exit", {"exit 3"});
            JobFlags flags;
            flags.cpus = 1;
            flags.memory = "200M";
            sized = trial_.submit("resources", {"true"}, flags);
            return "the scheduler took job " +
                   trial_.await(plain, [](const JobInfo& job) { return !job.jobId.empty(); }).jobId;
        });
        if (!submitted) return false;
        step("success", [&] {
            const JobInfo job = trial_.awaitOutcome(plain, Outcome::Succeeded);
            // A shared file system may show the files a little later.
            trial_.awaitThat([&] {
                return trial_.output(plain, true).ends_with("error\n") ? ""
                                                                       : "waiting for the error output of " + plain;
            });
            const std::string printed = trial_.output(plain);
            expect(printed.ends_with(kAwkwardText), fmt::format("its argument came out as \"{}\"", excerpt(printed)));
            expect(job.startTime && job.endTime >= job.startTime,
                   "its start and end are missing, or in the wrong order");
            return "its argument and both outputs arrived unchanged";
        });
        step("failure", [&] {
            const JobInfo job = trial_.awaitOutcome(failing, Outcome::Failed);
            expect(job.exitCode == 3, "it was to exit with code 3, but " + job.reason);
            return "exit code 3";
        });
        step("resources", [&] {
            trial_.awaitOutcome(sized, Outcome::Succeeded);
            return "a job ran with 1 CPU, 200 MiB and a time limit";
        });
        return true;
    }

    void controlUnlessWithheld(JobAction action, const std::string& id) {
        try {
            trial_.control(action, id);
        } catch (const Error& error) {
            const bool isWithheld = isAmong(
                error.kind(), std::array{ErrorKind::Unsupported, ErrorKind::Forbidden, ErrorKind::NotAuthorized});
            if (isWithheld) throw Checklist::Skipped{error.what()};
            throw;
        }
    }

    // Nothing if the job started, or was refused, before it could be held.
    std::optional<std::string> tryToHoldAndRelease(const std::string& id) {
        trial_.await(id, [](const JobInfo& job) { return !job.jobId.empty() || job.outcome == Outcome::Refused; });
        try {
            controlUnlessWithheld(JobAction::Hold, id);
        } catch (const Error&) {
            if (service_.list<JobInfo>({.names = {id}}).records.at(0).subState == SubState::Queued) throw;
        }
        const JobInfo held = trial_.await(id, [](const JobInfo& job) { return job.subState != SubState::Queued; });
        if (held.subState == SubState::Suspended) service_.control(JobAction::Resume, {id});
        if (held.subState != SubState::Held) return std::nullopt;
        trial_.control(JobAction::Release, id);
        return fmt::format("it was {} meanwhile", held.nativeState);
    }

    // On an idle cluster the job starts before it can be held. A second job that wants all the CPUs of the first one's
    // host then has to wait. If the site allows no job so large, small ones fill the host until one has to.
    std::string holdAndRelease(const std::string& id) {
        std::optional<std::string> result = tryToHoldAndRelease(id);
        if (result) return *result;
        JobFlags flags;
        flags.host = awaitRunning(id).executionHosts.front();
        int64_t cpus = 1;
        for (const HostInfo& host : freshList<HostInfo>()) {
            if (shortHostName(host.hostName) == shortHostName(flags.host)) cpus = host.cpuCount.value_or(1);
        }
        Strings others;
        for (int64_t tried = 0; !result && tried <= cpus; ++tried) {
            flags.cpus = tried == 0 ? cpus : 1;
            try {
                others.push_back(trial_.submit("hold", {kLongSleep}, flags));
            } catch (const Error&) {
                if (tried > 0) throw;
                continue;
            }
            result = tryToHoldAndRelease(others.back());
        }
        service_.control(JobAction::Cancel, others);
        if (!result) throw Checklist::Skipped{"every job started before it could be held, even on a full host"};
        return *result;
    }

    JobInfo awaitRunning(const std::string& id) {
        return trial_.await(
            id, [](const JobInfo& each) { return each.subState == SubState::Running && !each.executionHosts.empty(); });
    }

    std::string describeRunning(const std::string& id) {
        const JobInfo job = awaitRunning(id);
        const auto hasIt = [&](const HostInfo& host) { return isAmong(job.jobId, host.jobs); };
        trial_.awaitThat([&] {
            trial_.awaitState(id, SubState::Running);  // no host would ever list a job that has ended
            return std::ranges::any_of(freshList<HostInfo>(), hasIt) ? ""
                                                                     : "waiting for a host to list job " + job.jobId;
        });
        return fmt::format("job {} is on {}, in queue {}", job.jobId, job.executionHosts.front(), job.queueName);
    }

    void checkControl() {
        std::string id;
        step("hold and release", [&] { return holdAndRelease(id = trial_.submit("control", {kLongSleep})); });
        if (id.empty() || !step("running", [&] { return describeRunning(id); })) return;
        step("suspend and resume", [&] {
            controlUnlessWithheld(JobAction::Suspend, id);
            const JobInfo suspended = trial_.awaitState(id, SubState::Suspended);
            trial_.control(JobAction::Resume, id);
            trial_.awaitState(id, SubState::Running);
            return fmt::format("it was {} meanwhile", suspended.nativeState);
        });
        step("cancel", [&] {
            trial_.control(JobAction::Cancel, id);
            return fmt::format("job {} has gone", trial_.awaitOutcome(id, Outcome::Cancelled).jobId);
        });
    }

    std::string reachTimeLimit() {
        JobFlags flags;
        flags.time = "1m";
        return trial_.awaitOutcome(trial_.submit("limit", {kLongSleep}, flags), Outcome::TimedOut).reason;
    }

    void checkReservation() {
        JobFlags flags;
        const auto listed = [&] {
            return service_.list<ReservationInfo>({.names = {flags.reservation}}).records.at(0);
        };
        const bool reserved = step("reserve", [&] {
            flags.reservation = trial_.reserve();
            const ReservationInfo granted = listed();
            expect(granted.startTime && granted.endTime >= *granted.startTime + std::chrono::minutes(15),
                   "it is shorter than was asked for");
            return fmt::format("{}, from {}", flags.reservation, formatTime(granted.startTime.value_or(Time())));
        });
        if (!reserved) return;
        step("job in the reservation", [&] {
            return fmt::format(
                "job {} ran",
                trial_.awaitOutcome(trial_.submit("reserved", {"true"}, flags), Outcome::Succeeded).jobId);
        });
        step("unreserve", [&] {
            service_.cancelReservation(flags.reservation, /*force=*/true);
            expect(isOver(listed().state), "it is still listed");
            return flags.reservation + " has gone";
        });
    }

    const SelftestOptions& options_;
    Service service_;
    Trial trial_;
    Checklist checks_;
};

}  // namespace

int selftest(const ServiceAddress& address, const SelftestOptions& options) {
    return Selftest(address, options).run();
}

}  // namespace gridgate::client
