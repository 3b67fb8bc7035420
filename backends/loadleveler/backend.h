// LoadLeveler, through its commands. docs/loadleveler.md says which, and what is unconfirmed about them.
#pragma once

#include <atomic>

#include "backends/command/command_backend.h"
#include "backends/loadleveler/job_parser.h"
#include "backends/loadleveler/translator.h"
#include "system/mutex.h"

namespace gridgate::loadleveler {

class LoadLevelerBackend : public CommandBackend {
public:
    LoadLevelerBackend(const Settings& settings, System& system);

    const Translator& translator() const override { return translator_; }
    std::string jobKey(const std::string& nativeId) const override { return stepKey(nativeId); }

    std::optional<Status> checkRight(OperatorRight right) override;
    Status closeHost(const HostHandle& host, const std::string& /*note*/) override { return tellStartd("drain", host); }
    Status reopenHost(const HostHandle& host) override { return tellStartd("resume", host); }

private:
    bool mayBeJobId(std::string_view text) const override;
    Invocation submitCommand(const Submission& submission) const override;
    std::optional<std::string> submittedId(const Reply& reply) const override;
    std::optional<std::string> idFromWord(const std::string& word) const override;
    Status sendControl(JobAction action, const std::string& account, const Strings& nativeIds) override;
    Result<std::string> makeReservation(const ReservationOrder& order) override;
    Status removeReservation(const std::string& nativeId) override;

    Jobs listJobs() override;
    Jobs listOwn(const std::string& account, const Strings& nativeIds) override;
    std::vector<HostInfo> listHosts() override;
    std::vector<QueueInfo> listQueues() override;
    Reservations listReservations() override;

    Result<std::vector<Step>> statesOf(const Strings& nativeIds) const;
    Status checkNoSystemHold(const Strings& nativeIds) const;
    Status requeue(const Strings& nativeIds) const;
    Status tellStartd(const std::string& keyword, const HostHandle& host) const;

    std::vector<Step> listSteps() REQUIRES(pollMutex_);
    void addDetails(std::vector<Step>& steps) REQUIRES(pollMutex_);
    void cancelNeedsSteps(const std::vector<Step>& steps);

    const Settings& settings_;
    System& system_;
    LoadLevelerTranslator translator_;

    std::atomic<bool> llqPrintsDomains_ = false;

    Mutex pollMutex_;
    bool onlyConfirmedCodes_ GUARDED_BY(pollMutex_) = false;
    std::map<std::string, Step> details_ GUARDED_BY(pollMutex_);  // from llq -l, by step and dispatch time

    Mutex reservingMutex_;  // held while llmkres may still need its step
};

}  // namespace gridgate::loadleveler
