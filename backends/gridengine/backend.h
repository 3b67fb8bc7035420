// Grid Engine, through its commands. docs/gridengine.md says which.
#pragma once

#include <fmt/core.h>

#include "backends/command/command_backend.h"
#include "backends/gridengine/host_parser.h"
#include "backends/gridengine/translator.h"
#include "system/mutex.h"

namespace gridgate::gridengine {

class GridEngineBackend : public CommandBackend {
public:
    GridEngineBackend(const Settings& settings, System& system);

    const Translator& translator() const override { return translator_; }
    std::string taskId(const std::string& array, int64_t task) const override {
        return fmt::format("{}.{}", array, task);
    }
    std::optional<Status> checkRight(OperatorRight right) override;
    Status closeHost(const HostHandle& host, const std::string& note) override;
    Status reopenHost(const HostHandle& host) override;

private:
    // What qconf tells about the resources that qhost lists.
    struct Complexes {
        Capacities capacities;
        Strings booleans;
    };

    bool mayBeJobId(std::string_view text) const override;
    Invocation submitCommand(const Submission& submission) const override;
    std::optional<std::string> submittedId(const Reply& reply) const override;
    std::optional<std::string> idFromWord(const std::string& word) const override;
    Strings dryRunFlags() const override { return {"-w", "v"}; }
    Status sendControl(JobAction action, const std::string& account, const Strings& nativeIds) override;
    Result<std::string> makeReservation(const ReservationOrder& order) override;
    Status removeReservation(const std::string& nativeId) override;

    Jobs listJobs() override;
    Jobs listOwn(const std::string& account, const Strings& nativeIds) override;
    Jobs listEnded(const std::vector<JobHandle>& jobs, const std::string& account) override;
    std::vector<HostInfo> listHosts() override;
    std::vector<QueueInfo> listQueues() override;
    Reservations listReservations() override;

    JobLimits limitsInForce(JobLimits asked, const std::string& queue) const;
    Jobs accountingOf(const std::vector<JobHandle>& jobs, const std::string& account) const;
    Complexes complexesOf(const std::vector<Host>& hosts);
    HostGroups groupsIn(const std::vector<Quota>& quotas) const;

    const Settings& settings_;
    System& system_;
    GridEngineTranslator translator_;

    Mutex complexesMutex_;
    Complexes complexes_ GUARDED_BY(complexesMutex_);
    std::optional<Moment> complexesRead_ GUARDED_BY(complexesMutex_);

    mutable Mutex queuesMutex_;
    std::map<std::string, std::optional<Seconds>> longestByQueue_ GUARDED_BY(queuesMutex_);  // h_rt, as last listed
};

}  // namespace gridgate::gridengine
