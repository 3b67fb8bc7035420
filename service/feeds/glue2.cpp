// Feeds::glue2().
#include "backends/site_defaults.h"
#include "protocol/record_xml.h"
#include "service/feeds/feeds.h"
#include "service/feeds/overview.h"

namespace gridgate::feeds {
namespace {

using protocol::writeMember;

constexpr std::string_view kGlue = "http://schemas.ogf.org/glue/2009/03/spec_2.0_r1";

// GLUE's own marks for a value that is required and unknown. Its megabyte is decimal.
constexpr std::string_view kUndefined = "UNDEFINEDVALUE";
constexpr int64_t kUndefinedNumber = 999'999'999'999'999'999;
constexpr int64_t kMegabyte = 1'000'000;

constexpr std::pair<std::string_view, std::string_view> kProducts[] = {{"local", "fork"}, {"htcondor", "condor"}};
constexpr std::pair<std::string_view, std::string_view> kPlatforms[] = {
    {"x86_64", "amd64"}, {"x86_32", "i386"}, {"x86", "i386"}, {"ia64", "itanium"}};

constexpr std::pair<std::string_view, std::string_view> kBenchmarks[] = {
    {"HEPscore23", "hepscore23"}, {"HEPSPEC", "hep-spec06"}, {"Si2k", "specint2000"}};

// The hosts that are alike in all that the id says.
struct Environment {
    const HostInfo* example = nullptr;
    int64_t hosts = 0;
    int64_t used = 0;
    int64_t unavailable = 0;
    std::set<std::string> queues{};
};

// Each queue is a share. So is each queue for each VO that may use it.
struct Share {
    const QueueInfo& queue;
    std::string vo{};

    std::string name() const { return vo.empty() ? queue.queueName : queue.queueName + "/" + vo; }
};

// Empty for a host that has none.
std::string gpusOf(const HostInfo& host) {
    std::string text;
    for (const GpuUse& gpus : host.gpus)
        text += fmt::format("-{}x{}", gpus.total.value_or(0), gpus.model.empty() ? "gpu" : gpus.model);
    return text;
}

class Glue2Document {
public:
    Glue2Document(const Overview& overview, const ServiceStatus& status, const Listing<HostInfo>& hosts,
                  const std::string& serviceId, const std::string& url);

    std::string write();

private:
    std::string idOf(std::string_view kind, std::string_view name = "") const {
        return fmt::format("urn:gridgate:{}:{}{}{}", serviceId_, kind, name.empty() ? "" : ":", percentEncoded(name));
    }
    // GLUE's schema allows no slash in the id of a share.
    std::string idOf(std::string_view kind, const Share& share) const {
        return idOf(kind, share.queue.queueName) + (share.vo.empty() ? "" : ":" + percentEncoded(share.vo));
    }
    bool serves(const HostInfo& host, const std::string& queue) const {
        return !tiedQueues_.contains(queue) || isAmong(queue, host.queues);
    }
    xml::Writer& begin(std::string_view element, std::string_view baseType, const std::string& id);
    void writeGridJobs();
    void writeShareIds(const std::function<bool(const Share&)>& isChosen = {});

    void writeService();
    void writeEndpoint();
    void writeDomains();
    void writeShare(const Share& share);
    void writePolicies();
    void writeBenchmark();
    void writeManager();
    void writeEnvironment(const std::string& name, const Environment& environment);

    const Settings& settings_;
    const Capabilities& capabilities_;
    const std::string& serviceId_;
    const std::string& url_;
    const Draining& draining_;
    const Vos vos_;
    const std::optional<std::string> trouble_;
    const Listing<HostInfo>& hosts_;
    const std::vector<QueueInfo>& queues_;
    const std::map<std::string, QueueCounts>& counts_;
    std::vector<Share> shares_;
    std::set<std::string> tiedQueues_;  // a queue that no host names is a label for them all
    std::map<std::string, Environment> environments_;
    xml::Writer out_{xml::Layout::Indented};
};

// A broker should not shun the site for the trouble of some jobs or of one account.
std::optional<std::string> troubleOfAll(const Troubles& troubles) {
    for (const Trouble& trouble : troubles) {
        if (isAmong(trouble.part, std::array{TroubledPart::store, TroubledPart::scheduler, TroubledPart::share}))
            return trouble.text;
    }
    return std::nullopt;
}

Glue2Document::Glue2Document(const Overview& overview, const ServiceStatus& status, const Listing<HostInfo>& hosts,
                             const std::string& serviceId, const std::string& url)
    : settings_(overview.settings),
      capabilities_(overview.capabilities),
      serviceId_(serviceId),
      url_(url),
      draining_(status.draining),
      vos_(overview.settings.vos.get()),
      trouble_(troubleOfAll(status.troubles)),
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
xml::Writer& Glue2Document::begin(std::string_view element, std::string_view baseType, const std::string& id) {
    const Seconds validity = std::chrono::ceil<Seconds>(2 * settings_.pollInterval) + std::chrono::minutes(5);
    return out_.open(element)
        .attribute("BaseType", baseType)
        .attribute("CreationTime", formatTime(hosts_.timestamp))
        .attribute("Validity", std::to_string(validity.count()))
        .leaf("ID", id);
}

void Glue2Document::writeGridJobs() {
    JobCounts jobs;
    for (const auto& [queue, counts] : counts_) jobs += counts.ours;
    writeMember(out_, "TotalJobs", jobs.total());
    writeMember(out_, "RunningJobs", jobs.running);
    writeMember(out_, "WaitingJobs", jobs.waiting);
    writeMember(out_, "StagingJobs", jobs.staging);
    writeMember(out_, "SuspendedJobs", jobs.suspended);
    writeMember(out_, "PreLRMSWaitingJobs", jobs.unsubmitted);
}

void Glue2Document::writeShareIds(const std::function<bool(const Share&)>& isChosen) {
    for (const Share& share : shares_) {
        if (!isChosen || isChosen(share)) out_.leaf("ShareID", idOf("share", share));
    }
}

void Glue2Document::writeDomains() {
    if (!settings_.siteName.empty()) {
        begin("AdminDomain", "Domain", idOf("site")).leaf("Name", settings_.siteName);
        out_.open("Associations").leaf("ServiceID", idOf("service")).close().close();
    }
    for (const auto& [name, vo] : vos_) {
        begin("UserDomain", "Domain", idOf("vo", name)).leaf("Name", name);
        out_.open("Associations").leaf("PolicyID", idOf("access", name)).close().close();
    }
}

void Glue2Document::writePolicies() {
    const auto write = [&](std::string_view element, const std::string& id, const std::string& vo,
                           std::string_view link, const std::string& target) {
        begin(element, "Policy", id).leaf("Scheme", "basic").leaf("Rule", "vo:" + vo);
        out_.open("Associations").leaf(link, target).leaf("DomainID", idOf("vo", vo)).close().close();
    };
    for (const auto& [name, vo] : vos_)
        write("AccessPolicy", idOf("access", name), name, "EndpointID", idOf("endpoint"));
    for (const Share& share : shares_) {
        if (!share.vo.empty())
            write("MappingPolicy", idOf("mapping", share), share.vo, "ShareID", idOf("share", share));
    }
}

void Glue2Document::writeBenchmark() {
    const auto& [type, value] = settings_.benchmark;
    if (!value) return;
    out_.open("Benchmark").leaf("ID", idOf("benchmark")).leaf("Type", lookUp(kBenchmarks, nameOf(type)).value());
    out_.leaf("Value", fmt::format("{}", *value))
        .open("Associations")
        .leaf("ManagerID", idOf("manager"))
        .close()
        .close();
}

void Glue2Document::writeService() {
    begin("ComputingService", "Service", idOf("service"))
        .leaf("Name", "gridgate")
        .leaf("Capability", "executionmanagement.jobexecution");
    if (capabilities_.reservations) out_.leaf("Capability", "executionmanagement.reservation");
    out_.leaf("Type", "gridgate").leaf("QualityLevel", "production");
    writeGridJobs();
    out_.open("Associations").leaf("EndpointID", idOf("endpoint"));
    writeShareIds();
    out_.leaf("ManagerID", idOf("manager")).close().close();
}

void Glue2Document::writeEndpoint() {
    begin("ComputingEndpoint", "Endpoint", idOf("endpoint"))
        .leaf("URL", url_)
        .leaf("Capability", "executionmanagement.jobexecution");
    out_.leaf("Technology", "webservice")
        .leaf("InterfaceName", "ogf.bes")
        .leaf("InterfaceVersion", "1.0")
        .leaf("WSDL", url_ + "?wsdl");
    out_.leaf("ImplementationName", "gridgate")
        .leaf("ImplementationVersion", GRIDGATE_VERSION)
        .leaf("QualityLevel", "production");
    out_.leaf("HealthState", trouble_ ? "critical" : "ok").leafIfAny("HealthStateInfo", trouble_.value_or(""));
    out_.leaf("ServingState", draining_.isAccepting ? "production" : "draining")
        .leaf("Staging", "staginginout")
        .leaf("JobDescription", "ogf:jsdl");
    writeGridJobs();
    out_.open("Associations").leaf("ServiceID", idOf("service"));
    writeShareIds();
    for (const auto& [name, vo] : vos_) out_.leaf("PolicyID", idOf("access", name));
    out_.close().close();
}

void Glue2Document::writeShare(const Share& share) {
    const QueueInfo& queue = share.queue;
    const QueueCounts& ofQueue = counts_.at(queue.queueName);
    QueueCounts counts = ofQueue;
    if (!share.vo.empty()) counts = {JobCounts(counts.byVo[share.vo])};
    const bool isDrained =
        !draining_.isAccepting || isAmong(queue.queueName, draining_.queues) || isAmong(share.vo, draining_.vos);
    const JobCounts all = counts.all();
    begin("ComputingShare", "Share", idOf("share", share))
        .leaf("Name", share.name())
        .leaf("MappingQueue", queue.queueName);
    writeMember(out_, "MaxWallTime", queue.walltime);
    writeMember(out_, "DefaultWallTime", defaultWallTimeIn(queue.queueName, settings_));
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
    out_.leaf("ReservationPolicy", capabilities_.reservations ? "optional" : "none");
    out_.open("Associations").leaf("EndpointID", idOf("endpoint"));
    for (const auto& [name, environment] : environments_) {
        if (environment.queues.contains(queue.queueName)) out_.leaf("ResourceID", idOf("environment", name));
    }
    out_.leaf("ServiceID", idOf("service"));
    if (!share.vo.empty()) out_.leaf("PolicyID", idOf("mapping", share));
    out_.close().close();
}

void Glue2Document::writeManager() {
    int64_t slots = 0;
    for (const HostInfo& host : hosts_.records) slots += host.cpuCount.value_or(0);
    begin("ComputingManager", "Manager", idOf("manager"))
        .leaf("ProductName", lookUp(kProducts, capabilities_.name).value_or(capabilities_.name));
    writeMember(out_, "Reservation", capabilities_.reservations.has_value());
    writeMember(out_, "BulkSubmission", capabilities_.hasArrays);
    writeMember(out_, "TotalLogicalCPUs", slots);
    writeMember(out_, "TotalSlots", slots);
    writeMember(out_, "Homogeneous", environments_.size() <= 1);
    out_.open("Associations").leaf("ServiceID", idOf("service"));
    for (const auto& [name, environment] : environments_) out_.leaf("ResourceID", idOf("environment", name));
    if (settings_.benchmark.perCpu) out_.leaf("BenchmarkID", idOf("benchmark"));
    out_.close().close();
}

void Glue2Document::writeEnvironment(const std::string& name, const Environment& environment) {
    const HostInfo& host = *environment.example;
    begin("ExecutionEnvironment", "Resource", idOf("environment", name));
    out_.leaf("Platform", host.cpuArch.empty() ? kUndefined : lookUp(kPlatforms, host.cpuArch).value_or(host.cpuArch));
    writeMember(out_, "TotalInstances", environment.hosts);
    writeMember(out_, "UsedInstances", environment.used);
    writeMember(out_, "UnavailableInstances", environment.unavailable);
    writeMember(out_, "LogicalCPUs", host.cpuCount);
    writeMember(out_, "MainMemorySize", host.totalMemory ? host.totalMemory->count / kMegabyte : kUndefinedNumber);
    out_.leaf("OSFamily", host.osName.empty() ? std::string(kUndefined) : lowerCase(host.osName));
    out_.leaf("ConnectivityIn", "undefined").leaf("ConnectivityOut", "undefined");
    out_.open("Associations").leaf("ManagerID", idOf("manager"));
    writeShareIds([&](const Share& share) { return environment.queues.contains(share.queue.queueName); });
    out_.close().close();
}

std::string Glue2Document::write() {
    out_.open("GLUE2").attribute("xmlns", kGlue);
    writeDomains();
    writeService();
    writeEndpoint();
    for (const Share& share : shares_) writeShare(share);
    writeManager();
    for (const auto& [name, environment] : environments_) writeEnvironment(name, environment);
    writePolicies();
    writeBenchmark();
    return out_.finish() + "\n";
}

}  // namespace

std::string Feeds::glue2(const ServiceStatus& status, const std::string& url) const {
    const Listing<HostInfo> hosts = queries_.hosts();
    const Overview overview(settings_, cluster_, jobs_, clock_.time());
    return Glue2Document(overview, status, hosts, serviceId_, url).write();
}

}  // namespace gridgate::feeds
