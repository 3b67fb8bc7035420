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

// The hosts that are alike in all that the id says.
struct Environment {
    const HostInfo* example = nullptr;
    int64_t hosts = 0;
    int64_t used = 0;
    int64_t unavailable = 0;
    std::set<std::string> queues{};
};

class Glue2Document {
public:
    Glue2Document(const Overview& overview, const ServiceStatus& status, const Listing<HostInfo>& hosts,
                  const std::string& serviceId, const std::string& url);

    std::string write();

private:
    std::string idOf(std::string_view kind, std::string_view name = "") const {
        return fmt::format("urn:gridgate:{}:{}{}{}", serviceId_, kind, name.empty() ? "" : ":", percentEncoded(name));
    }
    bool serves(const HostInfo& host, const std::string& queue) const {
        return !tiedQueues_.contains(queue) || isAmong(queue, host.queues);
    }
    xml::Writer& begin(std::string_view element, std::string_view baseType, const std::string& id);
    void writeGridJobs();
    void writeShareIds();

    void writeService();
    void writeEndpoint();
    void writeShare(const QueueInfo& queue);
    void writeManager();
    void writeEnvironment(const std::string& name, const Environment& environment);

    const Settings& settings_;
    const Capabilities& capabilities_;
    const std::string& serviceId_;
    const std::string& url_;
    const bool isAccepting_;
    const std::optional<std::string> trouble_;
    const Listing<HostInfo>& hosts_;
    const std::vector<QueueInfo>& queues_;
    const std::map<std::string, QueueCounts>& counts_;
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
      isAccepting_(status.isAccepting),
      trouble_(troubleOfAll(status.troubles)),
      hosts_(hosts),
      queues_(overview.queues),
      counts_(overview.counts) {
    for (const HostInfo& host : hosts_.records) tiedQueues_.insert(host.queues.begin(), host.queues.end());
    for (const HostInfo& host : hosts_.records) {
        Environment& environment =
            environments_[fmt::format("{}-{}-{}-{}", host.cpuArch, host.osName, host.cpuCount.value_or(0),
                                      host.totalMemory.value_or(Bytes{}).count / kMegabyte)];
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

void Glue2Document::writeShareIds() {
    for (const QueueInfo& queue : queues_) out_.leaf("ShareID", idOf("share", queue.queueName));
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
    out_.leaf("ServingState", isAccepting_ ? "production" : "draining")
        .leaf("Staging", "staginginout")
        .leaf("JobDescription", "ogf:jsdl");
    writeGridJobs();
    out_.open("Associations").leaf("ServiceID", idOf("service"));
    writeShareIds();
    out_.close().close();
}

void Glue2Document::writeShare(const QueueInfo& queue) {
    const QueueCounts& counts = counts_.at(queue.queueName);
    const JobCounts all = counts.all();
    begin("ComputingShare", "Share", idOf("share", queue.queueName))
        .leaf("Name", queue.queueName)
        .leaf("MappingQueue", queue.queueName);
    writeMember(out_, "MaxWallTime", queue.walltime);
    writeMember(out_, "DefaultWallTime", defaultWallTimeIn(queue.queueName, settings_));
    out_.leaf("ServingState", queue.queueEnabled == false ? "closed" : isAccepting_ ? "production" : "draining");
    writeMember(out_, "TotalJobs", all.total());
    writeMember(out_, "RunningJobs", all.running);
    writeMember(out_, "LocalRunningJobs", counts.outside.running);
    writeMember(out_, "WaitingJobs", all.waiting);
    writeMember(out_, "LocalWaitingJobs", counts.outside.waiting);
    writeMember(out_, "SuspendedJobs", all.suspended);
    writeMember(out_, "LocalSuspendedJobs", counts.outside.suspended);
    writeMember(out_, "StagingJobs", all.staging);
    writeMember(out_, "PreLRMSWaitingJobs", all.unsubmitted);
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
    out_.leaf("ServiceID", idOf("service")).close().close();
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
    for (const std::string& queue : environment.queues) out_.leaf("ShareID", idOf("share", queue));
    out_.close().close();
}

std::string Glue2Document::write() {
    out_.open("GLUE2").attribute("xmlns", kGlue);
    writeService();
    writeEndpoint();
    for (const QueueInfo& queue : queues_) writeShare(queue);
    writeManager();
    for (const auto& [name, environment] : environments_) writeEnvironment(name, environment);
    return out_.finish() + "\n";
}

}  // namespace

std::string Feeds::glue2(const ServiceStatus& status, const std::string& url) const {
    const Listing<HostInfo> hosts = queries_.hosts();
    const Overview overview(settings_, cluster_, jobs_, clock_.time());
    return Glue2Document(overview, status, hosts, serviceId_, url).write();
}

}  // namespace gridgate::feeds
