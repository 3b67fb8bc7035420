// Slurm, through its commands. docs/slurm.md says which.
#pragma once

#include <fmt/core.h>

#include "backends/command/command_backend.h"
#include "backends/slurm/cluster_parser.h"
#include "backends/slurm/translator.h"
#include "system/mutex.h"

namespace gridgate::slurm {

class SlurmBackend : public CommandBackend {
public:
    SlurmBackend(const Settings& settings, System& system);

    const Translator& translator() const override { return translator_; }
    std::string taskId(const std::string& array, int64_t task) const override {
        return fmt::format("{}_{}", array, task);
    }
    std::optional<int64_t> mostJobs() override;
    std::optional<Status> checkRight(OperatorRight right) override;
    bool accountsCpuTimeApart() const override { return mayHaveAccounting_; }
    void hurry(const std::vector<JobHandle>& jobs) override;
    std::map<std::string, CpuUse> cpuTimes(const Strings& nativeIds) override;
    Status closeHost(const HostHandle& host, const std::string& note) override;
    Status reopenHost(const HostHandle& host) override;

private:
    bool mayBeJobId(std::string_view text) const override;
    Invocation submitCommand(const Submission& submission) const override;
    Strings dryRunFlags() const override { return {"--test-only"}; }
    std::optional<std::string> submittedId(const Reply& reply) const override;
    Status sendControl(JobAction action, const std::string& account, const Strings& nativeIds) override;
    Result<std::string> makeReservation(const ReservationOrder& order) override;
    Status removeReservation(const std::string& nativeId) override;

    Jobs listJobs() override;
    Jobs listOwn(const std::string& account, const Strings& nativeIds) override;
    Jobs listEnded(const std::vector<JobHandle>& jobs, const std::string& account) override;
    std::vector<HostInfo> listHosts() override;
    std::vector<QueueInfo> listQueues() override;
    Reservations listReservations() override;

    Jobs squeue(const std::string& account, const Strings& options);
    std::set<std::string> hostsBusyIn(const Interval& window);
    void startWithoutPause(const std::string& account, const Strings& nativeIds);

    const Settings& settings_;
    SlurmTranslator translator_;
    std::atomic<bool> mayHaveAccounting_ = true;  // until sacct has said otherwise

    Mutex listedMutex_;
    CpusByHost sizes_ GUARDED_BY(listedMutex_);        // as last listed
    std::string partitions_ GUARDED_BY(listedMutex_);  // likewise, as scontrol printed them
};

}  // namespace gridgate::slurm
