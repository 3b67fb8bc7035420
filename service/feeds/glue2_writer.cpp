#include "service/feeds/glue2_writer.h"

#include "backends/site_defaults.h"
#include "protocol/record_xml.h"

namespace gridgate::feeds {
namespace {

using protocol::writeMember;

// GLUE's own marks for a value that is required and unknown.
constexpr std::string_view kUndefined = "UNDEFINEDVALUE";
constexpr int64_t kUndefinedNumber = 999'999'999'999'999'999;

constexpr std::pair<std::string_view, std::string_view> kProducts[] = {{"local", "fork"}, {"htcondor", "condor"}};
constexpr std::pair<std::string_view, std::string_view> kPlatforms[] = {
    {"x86_64", "amd64"}, {"x86_32", "i386"}, {"x86", "i386"}, {"ia64", "itanium"}};

constexpr std::pair<std::string_view, std::string_view> kBenchmarks[] = {
    {"HEPscore23", "hepscore23"}, {"HEPSPEC", "hep-spec06"}, {"Si2k", "specint2000"}};

// Empty for a host that has none.
std::string gpusOf(const HostInfo& host) {
    std::string text;
    for (const GpuUse& gpus : host.gpus)
        text += fmt::format("-{}x{}", gpus.total.value_or(0), gpus.model.empty() ? "gpu" : gpus.model);
    return text;
}

// A broker should not shun the site for the trouble of some jobs or of one account.
std::optional<std::string> troubleOfAll(const Troubles& troubles) {
    for (const Trouble& trouble : troubles) {
        if (isAmong(trouble.part, std::array{TroubledPart::store, TroubledPart::scheduler, TroubledPart::share}))
            return trouble.text;
    }
    return std::nullopt;
}

}  // namespace

Glue2Writer::Glue2Writer(const Overview& overview, const ServiceStatus& status, const Listing<HostInfo>& hosts,
                         const std::string& serviceId, const std::string& url)
    : settings_(overview.settings),
      capabilities_(overview.capabilities),
      serviceId_(serviceId),
      url_(url),
      status_(status),
      vos_(overview.settings.vos.get()),
      hosts_(hosts),
      queues_(overview.queues),
      counts_(overview.counts) {
    for (const QueueInfo& queue : queues_) {
        shares_.push_back({queue});
        for (const auto& [name, vo] : vos_) {
            const Strings open = settings_.queuesOf(name);
            if (open.empty() || isAmong(queue.queueName, open)) shares_.push_back({queue, name});
        }
    }
    for (const HostInfo& host : hosts_.records) tiedQueues_.insert(host.queues.begin(), host.queues.end());
    for (const HostInfo& host : hosts_.records) {
        Environment& environment =
            environments_[fmt::format("{}-{}-{}-{}{}", host.cpuArch, host.osName, host.cpuCount.value_or(0),
                                      host.totalMemory.value_or(Bytes{}).count / kMegabyte, gpusOf(host))];
        environment.example = &host;
        ++environment.hosts;
        if (host.state != HostState::up) ++environment.unavailable;
        if (host.state == HostState::up && host.usedCpuCount > 0) ++environment.used;
        for (const QueueInfo& queue : queues_) {
            if (serves(host, queue.queueName)) environment.queues.insert(queue.queueName);
        }
    }
}

// Its time is that of the data, so that a reader can tell when the scheduler has stopped answering.
xml::Writer& Glue2Writer::begin(std::string_view element, std::string_view baseType, const std::string& id) {
    const Seconds validity = std::chrono::ceil<Seconds>(2 * settings_.pollInterval) + std::chrono::minutes(5);
    return out_.open(element)
        .attribute("BaseType", baseType)
        .attribute("CreationTime", formatTime(hosts_.timestamp))
        .attribute("Validity", std::to_string(validity.count()))
        .leaf("ID", id);
}

void Glue2Writer::writeGridJobs() {
    JobCounts jobs;
    for (const auto& [queue, counts] : counts_) jobs += counts.ours;
    writeMember(out_, "TotalJobs", jobs.total());
    writeMember(out_, "RunningJobs", jobs.running);
    writeMember(out_, "WaitingJobs", jobs.waiting);
    writeMember(out_, "StagingJobs", jobs.staging);
    writeMember(out_, "SuspendedJobs", jobs.suspended);
    writeMember(out_, "PreLRMSWaitingJobs", jobs.unsubmitted);
}

void Glue2Writer::writeEndpointState() {
    const std::optional<std::string> trouble = troubleOfAll(status_.troubles);
    out_.leaf("ImplementationName", "gridgate")
        .leaf("ImplementationVersion", GRIDGATE_VERSION)
        .leaf("QualityLevel", "production");
    out_.leaf("HealthState", trouble ? "critical" : "ok").leafIfAny("HealthStateInfo", trouble.value_or(""));
    out_.leaf("ServingState", status_.draining.isAccepting ? "production" : "draining").leaf("Staging", "staginginout");
}

void Glue2Writer::writeLimits(const Share& share) {
    out_.leaf("MappingQueue", share.queue.queueName);
    writeMember(out_, "MaxWallTime", share.queue.walltime);
    writeMember(out_, "DefaultWallTime", defaultWallTimeIn(share.queue.queueName, settings_));
}

void Glue2Writer::writeState(const Share& share) {
    const QueueInfo& queue = share.queue;
    const QueueCounts& ofQueue = counts_.at(queue.queueName);
    QueueCounts counts = ofQueue;
    if (!share.vo.empty()) counts = {JobCounts(counts.byVo[share.vo])};
    const Draining& draining = status_.draining;
    const bool isDrained =
        !draining.isAccepting || isAmong(queue.queueName, draining.queues) || isAmong(share.vo, draining.vos);
    const JobCounts all = counts.all();
    out_.leaf("ServingState", queue.queueEnabled == false ? "closed" : isDrained ? "draining" : "production");
    writeMember(out_, "TotalJobs", all.total());
    writeMember(out_, "RunningJobs", all.running);
    writeMember(out_, "LocalRunningJobs", counts.outside.running);
    writeMember(out_, "WaitingJobs", all.waiting);
    writeMember(out_, "LocalWaitingJobs", counts.outside.waiting);
    writeMember(out_, "SuspendedJobs", all.suspended);
    writeMember(out_, "LocalSuspendedJobs", counts.outside.suspended);
    writeMember(out_, "StagingJobs", all.staging);
    writeMember(out_, "PreLRMSWaitingJobs", all.unsubmitted);
    writeMember(out_, "EstimatedAverageWaitingTime", ofQueue.waitedInAll / std::max<int64_t>(ofQueue.all().waiting, 1));
    writeMember(out_, "EstimatedWorstWaitingTime", ofQueue.longestWait);
    int64_t free = 0;
    for (const HostInfo& host : hosts_.records) {
        if (host.state == HostState::up && host.occupancy != Occupancy::full && serves(host, queue.queueName))
            free += std::max<int64_t>(
                host.cpuCount.value_or(0) - host.usedCpuCount.value_or(0) - host.reservedCpuCount.value_or(0), 0);
    }
    writeMember(out_, "FreeSlots", queue.queueEnabled == false ? 0 : free);
}

void Glue2Writer::beginManager() {
    int64_t slots = 0;
    for (const HostInfo& host : hosts_.records) slots += host.cpuCount.value_or(0);
    begin("ComputingManager", "Manager", idOf("manager"))
        .leaf("ProductName", lookUp(kProducts, capabilities_.name).value_or(capabilities_.name));
    writeMember(out_, "Reservation", capabilities_.reservations.has_value());
    writeMember(out_, "BulkSubmission", capabilities_.hasArrays);
    writeMember(out_, "TotalLogicalCPUs", slots);
    writeMember(out_, "TotalSlots", slots);
    writeMember(out_, "Homogeneous", environments_.size() <= 1);
}

void Glue2Writer::beginEnvironment(const std::string& name, const Environment& environment, int64_t unitOfMemory) {
    const HostInfo& host = *environment.example;
    begin("ExecutionEnvironment", "Resource", idOf("environment", name));
    out_.leaf("Platform", host.cpuArch.empty() ? kUndefined : lookUp(kPlatforms, host.cpuArch).value_or(host.cpuArch));
    writeMember(out_, "TotalInstances", environment.hosts);
    writeMember(out_, "UsedInstances", environment.used);
    writeMember(out_, "UnavailableInstances", environment.unavailable);
    writeMember(out_, "LogicalCPUs", host.cpuCount);
    writeMember(out_, "MainMemorySize", host.totalMemory ? host.totalMemory->count / unitOfMemory : kUndefinedNumber);
    out_.leaf("OSFamily", host.osName.empty() ? std::string(kUndefined) : lowerCase(host.osName));
    out_.leaf("ConnectivityIn", "undefined").leaf("ConnectivityOut", "undefined");
}

void Glue2Writer::beginBenchmark() {
    const auto& [type, value] = settings_.benchmark;
    out_.open("Benchmark").leaf("ID", idOf("benchmark")).leaf("Type", lookUp(kBenchmarks, nameOf(type)).value());
    out_.leaf("Value", fmt::format("{}", value.value()));
}

}  // namespace gridgate::feeds
