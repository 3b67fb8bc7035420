// IBM Spectrum LSF, through its commands. docs/lsf.md says which, and what is unconfirmed about them.
#pragma once

#include <atomic>

#include "backends/command/command_backend.h"
#include "backends/lsf/formats.h"
#include "backends/lsf/translator.h"

namespace gridgate::lsf {

class LsfBackend : public CommandBackend {
public:
    LsfBackend(const Settings& settings, System& system);

    const Translator& translator() const override { return translator_; }

    std::string taskId(const std::string& array, int64_t task) const override {
        return fmt::format("{}[{}]", array, task);
    }
    std::optional<Status> checkRight(OperatorRight right) override;
    Status closeHost(const HostHandle& host, const std::string& note) override;
    Status reopenHost(const HostHandle& host) override;

private:
    bool mayBeJobId(std::string_view text) const override;
    Invocation submitCommand(const Submission& submission) const override;
    std::optional<std::string> submittedId(const Reply& reply) const override;
    Status sendControl(JobAction action, const std::string& account, const Strings& nativeIds) override;
    Result<std::string> makeReservation(const ReservationOrder& order) override;
    Status removeReservation(const std::string& nativeId) override;

    Jobs listJobs() override { return listOwn("", {}); }
    Jobs listOwn(const std::string& account, const Strings& nativeIds) override;
    std::vector<HostInfo> listHosts() override;
    std::vector<QueueInfo> listQueues() override;
    Reservations listReservations() override;

    Result<Jobs> jobsNamed(const Strings& nativeIds);
    Status requeue(const std::string& account, const Strings& nativeIds);
    Status clear(const std::string& account, const Strings& nativeIds);
    Status administer(Strings command, const HostHandle& host) const;

    Calendar calendar() const { return {zone(), toTime(system_.now())}; }

    const Settings& settings_;
    System& system_;
    LsfTranslator translator_;
    std::atomic<bool> bjobsHasRsvid_ = true;
};

}  // namespace gridgate::lsf
