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

std::vector<ActivityAnswer> cancelAt(const ServiceAddress& address, const InfoFilter& filter) {
    constexpr size_t kAtOnce = 5000;
    Service service(address);
    std::vector<ActivityAnswer> answers;
    inBatches(unfinishedMatching(service, filter), kAtOnce, [&](const Strings& batch) {
        std::ranges::move(service.control(JobAction::Cancel, batch), std::back_inserter(answers));
    });
    return answers;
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

int cancelMatching(const Addresses& sites, const InfoFilter& filter) {
    int exitStatus = 0;
    int64_t found = 0;
    int64_t cancelled = 0;
    for (const auto& [site, answers, error] :
         askAll(impatient(sites), [&](const ServiceAddress& each) { return cancelAt(each, filter); })) {
        if (error) report(*error);
        if (error) exitStatus = 1;
        for (const ActivityAnswer& answer : answers.value_or(std::vector<ActivityAnswer>())) {
            ++found;
            cancelled += answer.error ? 0 : 1;
            // A job may have ended since it was listed.
            if (answer.error && answer.error->kind() != ErrorKind::WrongState) exitStatus = reportErrors({answer});
        }
    }
    if (found == 0 && exitStatus != 0) return exitStatus;
    if (found == 0 && filter != InfoFilter{})
        fail(ErrorKind::NotFound, "none of your unfinished jobs matches; gridgate jobs lists them");
    note(fmt::format("cancelled {}", counted(cancelled, "job")));
    return exitStatus;
}

int rerun(const ServiceAddress& address, const RerunOptions& options) {
    Service service(address);
    fmt::print("{}\n",
               address.qualified(service.rerun(activityFor(service, options.id), options.onlyFailed, options.key)));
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
