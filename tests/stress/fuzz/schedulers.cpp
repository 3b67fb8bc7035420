// Each target gives its input to all of one scheduler's parsers. None may throw, not even an Error.
#include "backends/gridengine/accounting_parser.h"
#include "backends/gridengine/cluster_parser.h"
#include "backends/gridengine/host_parser.h"
#include "backends/gridengine/job_parser.h"
#include "backends/htcondor/cluster_parser.h"
#include "backends/htcondor/job_parser.h"
#include "backends/loadleveler/cluster_parser.h"
#include "backends/loadleveler/job_parser.h"
#include "backends/lsf/host_parser.h"
#include "backends/lsf/job_parser.h"
#include "backends/lsf/queue_parser.h"
#include "backends/lsf/reservation_parser.h"
#include "backends/pbs/cluster_parser.h"
#include "backends/pbs/job_parser.h"
#include "backends/slurm/cluster_parser.h"
#include "backends/slurm/job_parser.h"
#include "target.h"

namespace gridgate::fuzz {
namespace {

// Translators choose among the hosts, and divide by their sizes.
void expectUsable(const std::vector<HostInfo>& hosts, const char* backend) {
    expectSound(hosts);
    Settings settings;
    settings.backend = backend;
    settings.timezone = "UTC";
    if (!hosts.empty()) translateSamples(settings, hosts);
}

}  // namespace

FUZZ_TARGET(loadleveler) {
    using namespace loadleveler;
    static const Zone zone("Europe/Warsaw");
    const Strings codes = words("%id %o %st %c %dq %dd %h %cc %jt %R %dc %sn %jn");
    parseSubmission(input);
    parseNewReservation(input);
    for (const Parsed<Step>& steps : {parseSteps(input, codes, zone), parseLongSteps(input, zone)}) {
        for (const Step& step : steps.records) {
            expectSound(step.job);
            stepKey(step.job.info.jobId);
        }
    }
    expectSound(parseClasses(input, {}).records);
    expectSound(parseReservations(input, zone).records);
    std::vector<HostInfo> hosts = parseMachines(input, {}).records;
    addConsumables(input, hosts);
    addMachineDetails(input, hosts);
    expectUsable(hosts, "loadleveler");
}

FUZZ_TARGET(slurm) {
    using namespace slurm;
    parseSubmission(input);
    expectSound(parseJobs(input, jobTable("")).records);
    expectSound(parseAccounting(input).records);
    expectSound(parsePartitions(input).records);
    expectSound(parseReservations(input, {{"n1", 2}, {"n2", 0}}).records);
    std::vector<HostInfo> hosts = parseNodes(input, nodeTable("")).records;
    addPlatforms(input, hosts);
    expectUsable(hosts, "slurm");
}

FUZZ_TARGET(gridengine) {
    using namespace gridengine;
    const auto [first, second] = twoOutputs(input);
    parseSubmission(first);
    parseGrant(first);
    expectSound(parseAccounting(first));
    expectSound(parseReservations(first).records);
    if (const Backend::Jobs jobs = parseJobs(first).records; !jobs.empty())
        expectSound(withDetails(jobs, parseJobDetails(second).records));
    std::vector<QueueInfo> queues = parseQueues(first).records;
    addQueueSettings(second, queues);
    expectSound(queues);
    std::vector<HostInfo> hosts;
    for (const Host& host : parseHosts(first).records) {
        hosts.push_back(completed(host, parseCapacities(second), parseQuotas(second).records, {{"@all", {"n1"}}}, {}));
    }
    expectUsable(hosts, "gridengine");
}

FUZZ_TARGET(htcondor) {
    using namespace htcondor;
    parseSubmission(input);
    slotAttributes(parseResourceNames(input));
    expectSound(parseJobs(input, "batch").records);
    expectSound(parseQueues(input, "n1", {}).records);
    expectUsable(parseMachines(input).records, "htcondor");
}

FUZZ_TARGET(lsf) {
    using namespace lsf;
    static const Zone zone("Europe/Warsaw");
    const Calendar calendar{zone, *parseTime("2031-12-31T23:30:00Z")};
    parseSubmission(input);
    parseNewReservation(input);
    expectSound(parseJobs(input, calendar).records);
    expectSound(parseReservations(input, calendar).records);
    const std::vector<QueueInfo> queues = parseQueues(input).records;
    expectSound(queues);
    std::vector<HostInfo> hosts = parseHosts(input).records;
    addSizes(hostTable(input), {}, hosts);
    addLoads(hostTable(input), hosts);
    addSchedulingLoads(parseSchedulingLoads(input).records, hosts);
    addQueues(queues, hosts);
    expectUsable(hosts, "lsf");
}

FUZZ_TARGET(pbs) {
    using namespace pbs;
    static const Settings settings;
    parseProduct(input);
    parseSubmission(input);
    parseDecision(input);
    for (const Attributes& each : parseJobListing(input).records) expectSound(jobFrom(each, settings));
    for (const Attributes& each : parseQueueListing(input).records) expectSound(queueFrom(each, "workq"));
    const std::vector<Attributes> vnodes = parseVnodeListing(input).records;
    const HostsOfVnodes hosts = hostsOfVnodes(vnodes);
    for (const Attributes& each : parseReservationListing(input).records) expectSound(reservationFrom(each, hosts));
    expectUsable(hostsFrom(vnodes, {.architectures = {{"x86_64", "cpu=zen"}}}), "pbs");
}

}  // namespace gridgate::fuzz
