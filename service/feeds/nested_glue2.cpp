// Feeds::nestedGlue2(). ARC's clients count memory in MiB and disk space in GiB, where GLUE's units are decimal.
#include "backends/runtime_environments.h"
#include "model/versions.h"
#include "service/feeds/feeds.h"
#include "service/feeds/glue2_writer.h"

namespace gridgate::feeds {
namespace {

class NestedDocument : public Glue2Writer {
public:
    using Glue2Writer::Glue2Writer;

    std::string write();

private:
    // DIRAC looks for an id that ends so.
    static std::string nameOfShare(const Share& share) {
        return share.queue.queueName + (share.vo.empty() ? "" : "_" + lowerCase(share.vo));
    }

    void writeCapabilities();
    void writeEndpoint();
    void writeShare(const Share& share);
    void writeManager();
};

void NestedDocument::writeCapabilities() {
    for (const char* each :
         {"executionmanagement.jobcreation", "executionmanagement.jobexecution", "executionmanagement.jobmanagement",
          "information.discovery.job", "information.discovery.resource", "security.delegation"})
        out_.leaf("Capability", each);
}

void NestedDocument::writeEndpoint() {
    begin("ComputingEndpoint", "Endpoint", idOf("arcrest")).leaf("URL", url_);
    writeCapabilities();
    out_.leaf("Technology", "rest").leaf("InterfaceName", "org.nordugrid.arcrest");
    out_.leaf("InterfaceVersion", "1.0").leaf("InterfaceVersion", "1.1");
    writeEndpointState();
    out_.leaf("JobDescription", "emies:adl").leaf("JobDescription", "nordugrid:xrsl");
    writeGridJobs();
    out_.close();
}

void NestedDocument::writeShare(const Share& share) {
    begin("ComputingShare", "Share", idOf("share", nameOfShare(share))).leaf("Name", nameOfShare(share));
    if (!share.vo.empty()) {
        begin("MappingPolicy", "Policy", idOf("mapping", share)).leaf("Scheme", "basic");
        out_.leaf("Rule", "vo:" + share.vo).close();
    }
    writeLimits(share);
    std::optional<Bytes> memory;
    for (const HostInfo& host : hosts_.records) {
        if (serves(host, share.queue.queueName)) memory = std::max(memory, host.totalMemory);
    }
    if (memory) out_.leaf("MaxMainMemory", std::to_string(memory->count / kMiB));
    writeState(share);
    out_.open("Associations").leaf("ComputingEndpointID", idOf("arcrest"));
    for (const auto& [name, environment] : environments_) {
        if (environment.queues.contains(share.queue.queueName))
            out_.leaf("ExecutionEnvironmentID", idOf("environment", name));
    }
    out_.close().close();
}

void NestedDocument::writeManager() {
    beginManager();
    if (status_.freeInJobsDir) out_.leaf("WorkingAreaFree", std::to_string(status_.freeInJobsDir->count / kGiB));
    out_.leaf("WorkingAreaLifeTime", std::to_string(std::chrono::floor<Seconds>(settings_.retention).count()));
    if (settings_.benchmark.perCpu) {
        beginBenchmark();
        out_.close();
    }
    out_.open("ExecutionEnvironments");
    for (const auto& [name, environment] : environments_) {
        beginEnvironment(name, environment, kMiB);
        out_.close();
    }
    out_.close().open("ApplicationEnvironments");
    for (const std::string& each : offeredEnvironments(settings_)) {
        const auto [name, version] = VersionedName::of(each);
        out_.open("ApplicationEnvironment").leaf("ID", idOf("application", each));
        out_.leaf("AppName", name).leafIfAny("AppVersion", version).close();
    }
    out_.close().close();
}

std::string NestedDocument::write() {
    const std::string name = settings_.siteName.empty() ? "gridgate" : settings_.siteName;
    out_.open("InfoRoot").open("Domains").attribute("xmlns", kGlue);
    begin("AdminDomain", "Domain", idOf("site")).leaf("Name", name).open("Services");
    begin("ComputingService", "Service", idOf("service")).leaf("Name", name);
    writeCapabilities();
    out_.leaf("Type", "gridgate").leaf("QualityLevel", "production");
    writeGridJobs();
    writeEndpoint();
    for (const Share& share : shares_) writeShare(share);
    writeManager();
    return out_.finish() + "\n";
}

}  // namespace

std::string Feeds::nestedGlue2(const ServiceStatus& status, const std::string& url) const {
    const Listing<HostInfo> hosts = queries_.hosts();
    const Overview overview(settings_, cluster_, jobs_, clock_.time());
    return NestedDocument(overview, status, hosts, serviceId_, url).write();
}

}  // namespace gridgate::feeds
