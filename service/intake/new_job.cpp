#include "service/intake/new_job.h"

#include "model/url.h"
#include "service/records/sweep_tally.h"

namespace gridgate {
namespace {

uint32_t serversOf(const JobRequest& request, auto remote) {
    std::set<std::string> servers;
    for (const StagedFile& staged : request.staging) {
        if (!(staged.*remote)) continue;
        const std::string url = showable((staged.*remote)->url);
        servers.insert(url.substr(0, url.find('/', url.find("//") + 2)));
    }
    return servers.empty()
               ? 0
               : static_cast<uint32_t>(std::hash<std::string>()(join(Strings(servers.begin(), servers.end()), " ")));
}

// A rerun takes its uploads from the earlier runs, so it depends on those, which keeps them until it has.
void addTies(const JobRequest& request, const Strings& earlierRuns, Job& job) {
    Ties ties{.after = {request.after.begin(), request.after.end()},
              .afterAny = {request.afterAny.begin(), request.afterAny.end()},
              .maxRunning = request.maxRunning,
              .rerunOf = earlierRuns.empty() ? "" : earlierRuns.front()};
    if (std::ranges::any_of(request.staging, &StagedFile::isUploaded))
        ties.afterAny.insert(ties.afterAny.end(), earlierRuns.begin(), earlierRuns.end());
    job.isBlocked = !ties.after.empty() || !ties.afterAny.empty() || ties.maxRunning;
    if (ties != Ties{}) job.ties = std::move(ties);
}

void planStaging(const JobRequest& request, Job& job) {
    if (request.staging.empty()) return;
    const auto any = [&](const auto& holds) {
        return std::ranges::any_of(request.staging,
                                   [&](const StagedFile& each) { return static_cast<bool>(std::invoke(holds, each)); });
    };
    job.staging = Staging{.fetches = any([&](const StagedFile& each) { return needsStagingIn(job, each); }),
                          .sends = any(&StagedFile::target) || any(&StagedFile::listsOutputs),
                          .tidies = any(&StagedFile::deleteOnTermination),
                          .isHeld = request.isHeld,
                          .sources = serversOf(request, &StagedFile::source),
                          .targets = serversOf(request, &StagedFile::target)};
    if (job.staging->fetches && !job.isBlocked) job.subState = SubState::StagingIn;
    if (any(&StagedFile::isUploaded) && job.rerunOf().empty()) job.subState = SubState::AwaitingFiles;
}

}  // namespace

Job newJob(const Caller& caller, const Launch& launch, const Strings& earlierRuns, Time now) {
    const JobRequest& request = launch.request;
    Job job;
    job.id = launch.id;
    job.owner = caller.identity;
    job.account = caller.account;
    if (caller.membership != Membership{}) job.membership = caller.membership;
    if (!request.delegation.empty()) job.delegation = request.delegation;
    job.folder = launch.paths.root;
    job.name = request.name;
    job.description = request.description;
    job.project = request.project;
    // A short job may end before any poll shows where it went.
    job.queue = launch.firstQueue();
    job.reservation = request.reservation;
    job.wallTime = request.wallTime;
    job.accepted = now;
    job.demand = demandOf(request);
    job.demand->category = categoryHashOf(launch);
    if (job.isMember()) job.demand->program = static_cast<uint32_t>(std::hash<std::string>()(job.sweepId()));
    job.notify.assign(request.notify.begin(), request.notify.end());
    job.labels = labelsOf(request);
    for (const Occasion occasion : request.notifyOn) job.notifyOn |= bitOf(occasion);
    if (request.isHeld) job.subState = SubState::Held;
    addTies(request, earlierRuns, job);
    planStaging(request, job);
    job.isHeldOnRequest = job.subState == SubState::Held;
    return job;
}

void continueRunsOf(const Job& earlier, Job& rerun) {
    if (!rerun.ties) rerun.ties = Ties{};
    rerun.ties->firstRun = earlier.firstRun();
    rerun.ties->earlierRuns = earlier.rerunsSoFar() + 1;
}

Job sweepFor(const std::vector<Job>& members, const MemberNumbers& numbers) {
    Job sweep = members.front();
    sweep.id = sweep.sweepId();
    sweep.folder = Path(sweep.folder).replace_filename(sweep.id);
    sweep.size = std::ssize(members);
    sweep.staging.reset();
    sweep.isBlocked = false;
    Ties ties = sweep.ties ? *sweep.ties : Ties{};
    ties.rerunOf = sweepOf(ties.rerunOf);
    std::erase(ties.afterAny, members.front().rerunOf());
    if (numbers != MemberNumbers::upTo(sweep.size)) ties.numbers = numbers.text();
    if (ties != Ties{}) sweep.ties = std::move(ties);
    SweepTally tally;
    std::set<std::string> notify;
    for (const Job& member : members) {
        tally.count(member, +1);
        std::erase_if(sweep.labels, [&](const auto& label) { return !isAmong(label, member.labels); });
        notify.insert(member.notify.begin(), member.notify.end());
    }
    sweep.notify.assign(notify.begin(), notify.end());
    tally.describe(sweep);
    return sweep;
}

}  // namespace gridgate
