// What the flat and the nested rendering of GLUE2 have in common: the site's shares and kinds of hosts, and the members
// that describe them. For one document and one thread.
#pragma once

#include "service/feeds/overview.h"
#include "service/records/service_status.h"
#include "service/views/info_queries.h"
#include "xml/writer.h"

namespace gridgate::feeds {

constexpr std::string_view kGlue = "http://schemas.ogf.org/glue/2009/03/spec_2.0_r1";
constexpr int64_t kMegabyte = 1'000'000;  // GLUE's is decimal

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

class Glue2Writer {
public:
    Glue2Writer(const Overview& overview, const ServiceStatus& status, const Listing<HostInfo>& hosts,
                const std::string& serviceId, const std::string& url);

protected:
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

    // Each of these opens an entity, and leaves it open.
    xml::Writer& begin(std::string_view element, std::string_view baseType, const std::string& id);
    void beginManager();
    void beginEnvironment(const std::string& name, const Environment& environment, int64_t unitOfMemory);
    void beginBenchmark();

    // Each of these adds members to the entity that is open.
    void writeGridJobs();
    void writeEndpointState();
    void writeLimits(const Share& share);
    void writeState(const Share& share);

    const Settings& settings_;
    const Capabilities& capabilities_;
    const std::string& serviceId_;
    const std::string& url_;
    const ServiceStatus& status_;
    const Vos vos_;
    const Listing<HostInfo>& hosts_;
    const std::vector<QueueInfo>& queues_;
    const std::map<std::string, QueueCounts>& counts_;
    std::vector<Share> shares_;
    std::set<std::string> tiedQueues_;  // a queue that no host names is a label for them all
    std::map<std::string, Environment> environments_;
    xml::Writer out_{xml::Layout::Indented};
};

}  // namespace gridgate::feeds
