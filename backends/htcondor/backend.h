// HTCondor, through the commands of this machine's schedd. docs/htcondor.md says which.
#pragma once

#include <fmt/core.h>

#include "backends/command/command_backend.h"
#include "backends/htcondor/translator.h"
#include "system/mutex.h"

namespace gridgate::htcondor {

class HtCondorBackend : public CommandBackend {
public:
    HtCondorBackend(const Settings& settings, System& system);

    const Translator& translator() const override { return translator_; }
    std::string taskId(const std::string& array, int64_t task) const override {
        return fmt::format("{}.{}", split(array, ".").front(), task - 1);
    }
    void forget(const std::vector<JobHandle>& jobs) override;

private:
    bool mayBeJobId(std::string_view text) const override;
    Invocation submitCommand(const Submission& submission) const override;
    std::optional<std::string> submittedId(const Reply& reply) const override;
    std::optional<std::string> idFromWord(const std::string& word) const override;
    // The trial job has no folder, and condor_submit would look for it.
    Strings dryRunFlags() const override { return {"-dry-run", "/dev/null", "-disable", "-append", "initialdir=/"}; }
    Status sendControl(JobAction action, const std::string& account, const Strings& nativeIds) override;

    Jobs listJobs() override;
    Jobs listOwn(const std::string& account, const Strings& nativeIds) override;
    Jobs listEnded(const std::vector<JobHandle>& jobs, const std::string& account) override;
    std::vector<HostInfo> listHosts() override;
    std::vector<QueueInfo> listQueues() override;

    Result<std::string> makeReservation(const ReservationOrder& /*order*/) override {
        return Status{Verdict::Refused, kNoReservations};
    }
    Status removeReservation(const std::string& /*nativeId*/) override { return {Verdict::Refused, kNoReservations}; }
    Reservations listReservations() override { return {}; }

    const Settings& settings_;
    HtCondorTranslator translator_;
    std::string thisHost_;

    Mutex hostsMutex_;
    Strings resources_ GUARDED_BY(hostsMutex_);  // those that the machines had when they were last listed
};

}  // namespace gridgate::htcondor
