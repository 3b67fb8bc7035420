// The commands that act on jobs which have been submitted.
#include "client/commands.h"
#include "client/following.h"
#include "client/names.h"
#include "client/terminal.h"
#include "model/batches.h"

namespace gridgate::client {
namespace {

constexpr int kTimedOutStatus = 124;  // as timeout(1) has it

// Gives the exit status.
int reportErrors(const std::vector<ActivityAnswer>& answers) {
    int exitStatus = 0;
    for (const ActivityAnswer& answer : answers) {
        if (!answer.error) continue;
        report(*answer.error);
        exitStatus = 1;
    }
    return exitStatus;
}

// A sweep's members are chosen one by one, since its name and state are only those of one of them.
Strings unfinishedMatching(Service& service, const InfoFilter& filter) {
    Strings ids;
    for (const JobInfo& job : ownActivities(service, filter)) {
        const bool hasName = filter.names.empty() || isAmong(job.jobName, filter.names);
        if (hasName && !job.outcome && !job.isSweep()) ids.push_back(job.activityId);
    }
    // The last go first, so that a pipeline's later jobs end as Cancelled and not as NotRun.
    std::ranges::reverse(ids);
    return ids;
}

}  // namespace

int wait(const ServiceAddress& address, const Strings& ids, std::optional<Seconds> timeout) {
    Service service(address);
    int exitStatus = 0;
    for (const ActivityAnswer& answer : awaitEnds(service, activitiesFor(service, ids), timeout)) {
        if (answer.status.outcome == Outcome::Succeeded) continue;
        if (answer.error) report(*answer.error);
        if (!answer.error) note(fmt::format("gridgate: {}{}", answer.isSettled() ? "" : "timed out; ", answer.state()));
        exitStatus = std::max(exitStatus, answer.isSettled() ? 1 : kTimedOutStatus);
    }
    return exitStatus;
}

int control(const ServiceAddress& address, JobAction action, const Strings& ids) {
    Service service(address);
    return reportErrors(service.control(action, activitiesFor(service, ids)));
}

int cancelMatching(const ServiceAddress& address, const InfoFilter& filter) {
    constexpr size_t kAtOnce = 5000;
    Service service(address);
    const Strings ids = unfinishedMatching(service, filter);
    if (ids.empty() && filter != InfoFilter{})
        fail(ErrorKind::NotFound, "none of your unfinished jobs matches; gridgate jobs lists them");
    int exitStatus = 0;
    int64_t cancelled = 0;
    inBatches(ids, kAtOnce, [&](const Strings& batch) {
        std::vector<ActivityAnswer> answers = service.control(JobAction::Cancel, batch);
        cancelled += std::ranges::count_if(answers, [](const ActivityAnswer& each) { return !each.error; });
        // A job may have ended since it was listed.
        std::erase_if(answers, [](const ActivityAnswer& each) {
            return each.error && each.error->kind() == ErrorKind::WrongState;
        });
        exitStatus = std::max(exitStatus, reportErrors(answers));
    });
    note(fmt::format("cancelled {}", counted(cancelled, "job")));
    return exitStatus;
}

int rerun(const ServiceAddress& address, const RerunOptions& options) {
    Service service(address);
    fmt::print("{}\n", service.rerun(activityFor(service, options.id), options.onlyFailed, options.key));
    return 0;
}

int clean(const ServiceAddress& address, const Strings& ids) {
    Service service(address);
    const std::vector<ActivityAnswer> answers = service.remove(activitiesFor(service, ids));
    for (const ActivityAnswer& answer : answers) {
        if (!answer.isSettled())
            note(fmt::format("gridgate: {} is being cancelled, and goes once it has ended", answer.id));
    }
    return reportErrors(answers);
}

}  // namespace gridgate::client
