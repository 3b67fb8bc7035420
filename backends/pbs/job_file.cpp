#include "backends/pbs/job_file.h"

#include "backends/command/directives.h"
#include "backends/pbs/ids.h"
#include "backends/pbs/job_resources.h"
#include "backends/site_rules.h"
#include "backends/wrapper/script.h"
#include "model/error.h"

namespace gridgate::pbs {
namespace {

// An "@" would send the job to another server.
std::string destinationOf(const JobRequest& request, const Settings& settings) {
    if (isReservationQueue(request.queue, settings))
        refuse("Queue", "{} is the queue of a reservation; give the reservation's id as Reservation", request.queue);
    if (request.reservation.empty()) return checkedName(request.queue, "Queue", "._-");
    if (request.queue != defaultQueue(settings))
        refuse("Queue", "cannot go with Reservation on PBS, where a reservation is a queue of its own; remove one");
    std::string queue = withoutServer(checkedName(request.reservation, "Reservation", "._-"));
    if (!isReservationQueue(queue, settings))
        refuse("Reservation", "{} is not the id of a PBS reservation, such as R12.server",
               excerpt(request.reservation));
    return queue;
}

void addTimeLimit(Options& options, std::string_view resource, std::optional<Seconds> limit) {
    if (limit) options.addResource(resource, hoursMinutesSeconds(std::max(*limit, Seconds(1))));
}

// PBS makes the lesser of cput and pcput a hard limit on each process.
std::optional<Seconds> cpuTimeOfAProcess(const Resources& resources) {
    if (resources.cpuTime && resources.cpuTimePerHost) return std::min(resources.cpuTime, resources.cpuTimePerHost);
    return resources.cpuTime ? resources.cpuTime : resources.cpuTimePerHost;
}

}  // namespace

std::string jobFile(const Launch& launch, const Settings& settings) {
    const JobRequest& request = launch.request;
    Options options;
    options.add('N', adaptedName(request.name.empty() ? "gridgate" : request.name));
    options.add(settings.pbs.chargesProjects ? 'P' : 'A', checkedName(request.project, "JobProject"));
    options.add('q', destinationOf(request, settings));
    addResources(options, launch, settings.pbs);
    addTimeLimit(options, "walltime", request.wallTime);
    addTimeLimit(options, "cput", request.resources.cpuTime);
    addTimeLimit(options, "pcput", request.resources.cpuTimePerHost);

    // A colon would end the name of a host.
    options.add('o', checkedName(launch.paths.log(), "jobs_dir", "._-+/"));
    options.add('j', "oe");
    options.add('S', "/bin/sh");
    // PBS takes no array that may not be rerun. The wrapper still runs such a job's program only once.
    options.add('r', request.rerunnable || launch.isArray() ? "y" : "n");
    if (launch.isArray()) options.add('J', fmt::format("1-{}", launch.tasks.size()));
    options.add('m', "n");
    for (const NativeOption& option : launch.nativeOptions) options.addNative(option);

    return wrapperScript(launch, settings,
                         {.directives = options.text(),
                          .idVariable = "PBS_JOBID",
                          .taskId = "$PBS_JOBID",
                          .taskNumber = "$PBS_ARRAY_INDEX",
                          .mostCpuTime = cpuTimeOfAProcess(request.resources),
                          .leavesSignsOfLife = true,
                          .sentToAll = "TERM",
                          .indexVariable = "PBS_ARRAY_INDEX",
                          .arrayVariables = {"PBS_ARRAY_ID"},
                          .nameVariable = "PBS_JOBNAME",
                          .folderVariables = {"PBS_O_WORKDIR"}});
}

}  // namespace gridgate::pbs
