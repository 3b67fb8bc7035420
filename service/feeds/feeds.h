// The documents that outside monitoring systems fetch. They cover everyone's jobs, but only as counts. Threads may
// share it.
#pragma once

#include "service/health/reporter.h"
#include "service/views/info_queries.h"

namespace gridgate::feeds {

class Feeds {
public:
    // `serviceId` goes into the id of every GLUE2 entity.
    Feeds(const Settings& settings, const TimeSource& clock, JobTable& jobs, const Cluster& cluster,
          const InfoQueries& queries, const health::Reporter& reporter, std::string serviceId);

    // In Prometheus's text format. It answers even while the scheduler cannot be read.
    std::string metrics(const ServiceStatus& status, const Histograms& requests) const;

    // GLUE 2.0, in the flat XML rendering of GFD.209. `url` is the service's public address. Throws an Unavailable
    // Error if the hosts have never been listed.
    std::string glue2(const ServiceStatus& status, const std::string& url) const;

    // The same in the nested rendering, as ARC's clients read it. `url` is the address of that interface.
    std::string nestedGlue2(const ServiceStatus& status, const std::string& url) const;

private:
    const Settings& settings_;
    const TimeSource& clock_;
    const JobTable& jobs_;
    const Cluster& cluster_;
    const InfoQueries& queries_;
    const health::Reporter& reporter_;
    const std::string serviceId_;

    mutable Mutex mutex_;
    std::map<std::pair<std::string, Outcome>, int64_t> endings_
        GUARDED_BY(mutex_);  // since the start, by VO and outcome
};

}  // namespace gridgate::feeds
