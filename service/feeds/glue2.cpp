// Feeds::glue2(): the flat rendering, in which entities name each other by id.
#include "service/feeds/feeds.h"
#include "service/feeds/glue2_writer.h"

namespace gridgate::feeds {
namespace {

class Glue2Document : public Glue2Writer {
public:
    using Glue2Writer::Glue2Writer;

    std::string write();

private:
    void writeShareIds(const std::function<bool(const Share&)>& isChosen = {});

    void writeService();
    void writeEndpoint();
    void writeDomains();
    void writeShare(const Share& share);
    void writePolicies();
    void writeBenchmark();
    void writeManager();
    void writeEnvironment(const std::string& name, const Environment& environment);
};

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
    if (!settings_.benchmark.perCpu) return;
    beginBenchmark();
    out_.open("Associations").leaf("ManagerID", idOf("manager")).close().close();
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
    writeEndpointState();
    out_.leaf("JobDescription", "ogf:jsdl");
    writeGridJobs();
    out_.open("Associations").leaf("ServiceID", idOf("service"));
    writeShareIds();
    for (const auto& [name, vo] : vos_) out_.leaf("PolicyID", idOf("access", name));
    out_.close().close();
}

void Glue2Document::writeShare(const Share& share) {
    const QueueInfo& queue = share.queue;
    begin("ComputingShare", "Share", idOf("share", share)).leaf("Name", share.name());
    writeLimits(share);
    writeState(share);
    // Only in this rendering, since ARC's client takes it for a number and prints an error.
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
    beginManager();
    out_.open("Associations").leaf("ServiceID", idOf("service"));
    for (const auto& [name, environment] : environments_) out_.leaf("ResourceID", idOf("environment", name));
    if (settings_.benchmark.perCpu) out_.leaf("BenchmarkID", idOf("benchmark"));
    out_.close().close();
}

void Glue2Document::writeEnvironment(const std::string& name, const Environment& environment) {
    beginEnvironment(name, environment, kMegabyte);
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
