// A small scheduler for the machine that the service runs on. Its jobs outlive a restart of the service.
// It owns one thread, which notices the ends of jobs and the passing of time.
#pragma once

#include <mutex>
#include <thread>

#include "backends/local/local_translator.h"
#include "backends/local/supervisor.h"
#include "system/machine.h"

namespace gridgate::local {

class LocalBackend : public Backend {
public:
    LocalBackend(const Settings& settings, System& system);

    const Translator& translator() const override { return translator_; }
    void announceChangesTo(const std::function<void()>& listener) override;

    std::vector<Result<std::string>> submit(const std::vector<Submission>& batch) override;
    Result<Jobs> poll() override;
    void forget(const std::vector<JobHandle>& jobs) override;
    std::vector<Status> control(JobAction action, const std::vector<JobHandle>& jobs) override;

    Result<std::vector<HostInfo>> hosts() override;
    Result<std::vector<QueueInfo>> queues() override;

    Result<ReservationInfo> reserve(const ReservationOrder& order) override;
    Status unreserve(const std::string& nativeId) override;
    Result<Reservations> reservations() override;

private:
    void run(const std::stop_token& stop);

    // The rest need the mutex.
    Result<std::string> enqueue(const Launch& launch);
    Status apply(JobAction action, const JobHandle& handle);
    void reconsider();
    void advance();
    bool expireReservations(Instant now);
    bool checkRunningJobs();
    bool startWhatFits(Instant now);

    const Settings& settings_;
    System& system_;
    LocalTranslator translator_;

    std::mutex mutex_;
    MachineGauge gauge_;
    Spool spool_;
    Supervisor supervisor_;
    LocalJobs jobs_;
    LocalReservations reservations_;
    std::function<void()> listener_;
    bool placementIsDue_ = true;
    std::string lastFailure_;
    std::jthread thread_;
};

}  // namespace gridgate::local
