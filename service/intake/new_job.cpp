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

void planStaging(const JobRequest& request, Job& job) {
    if (request.staging.empty()) return;
    const auto any = [&](const auto& holds) {
        return std::ranges::any_of(request.staging,
                                   [&](const StagedFile& each) { return static_cast<bool>(std::invoke(holds, each)); });
    };
    const bool awaits = any(&StagedFile::isUploaded);
    job.staging = Staging{.fetches = any(&StagedFile::source) || (awaits && job.isMember()),
                          .sends = any(&StagedFile::target),
                          .tidies = any(&StagedFile::deleteOnTermination),
                          .sources = serversOf(request, &StagedFile::source),
                          .targets = serversOf(request, &StagedFile::target)};
    if (job.staging->fetches) job.subState = SubState::StagingIn;
    if (awaits) job.subState = SubState::AwaitingFiles;
}

}  // namespace

Job newJob(const Caller& caller, const Launch& launch, Time now) {
    const JobRequest& request = launch.request;
    Job job;
    job.id = launch.id;
    job.owner = caller.identity;
    job.account = caller.account;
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
    planStaging(request, job);
    return job;
}

Job sweepFor(const std::vector<Job>& members) {
    Job sweep = members.front();
    sweep.id = sweep.sweepId();
    sweep.folder = Path(sweep.folder).replace_filename(sweep.id);
    sweep.size = std::ssize(members);
    sweep.staging.reset();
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
