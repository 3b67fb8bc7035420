// A small scheduler for the machine that the service runs on. Its jobs outlive a restart of the service.
// It owns one thread, which notices the ends of jobs and the passing of time, and a pool that looks at job folders.
#pragma once

#include <thread>

#include "backends/local/local_translator.h"
#include "backends/local/placement.h"
#include "backends/local/start_faults.h"
#include "backends/local/supervisor.h"
#include "system/machine.h"
#include "system/mutex.h"
#include "system/task_pool.h"

namespace gridgate::local {

class LocalBackend : public Backend {
public:
    LocalBackend(const Settings& settings, System& system);
    ~LocalBackend() override;

    const Translator& translator() const override { return translator_; }
    void announceChangesTo(const std::function<void()>& listener) override;

    Result<std::string> submit(const Submission& submission) override;
    Result<Jobs> poll() override;
    Result<Jobs> lookUp(const std::string& account, const Strings& nativeIds) override;
    void forget(const std::vector<JobHandle>& jobs) override;
    std::vector<Status> control(JobAction action, const std::vector<JobHandle>& jobs) override;

    Result<std::vector<HostInfo>> hosts() override;
    Result<std::vector<QueueInfo>> queues() override;

    Result<ReservationInfo> reserve(const ReservationOrder& order) override;
    Status alter(const Alteration& alteration) override;
    Status unreserve(const std::string& nativeId) override;
    Result<Reservations> reservations() override;

private:
    void run(const std::stop_token& stop);

    // These run in the pool, with a copy of the job.
    void start(const LocalJob& copy);
    void settle(const LocalJob& copy);
    void measureSpace();

    Result<std::string> enqueue(const Launch& launch) REQUIRES(mutex_);
    ReservationInfo book(const ReservationOrder& order) REQUIRES(mutex_);
    Status apply(JobAction action, const JobHandle& handle) REQUIRES(mutex_);
    void reconsider() REQUIRES(mutex_);
    void advance() REQUIRES(mutex_);
    bool expireReservations(Instant now) REQUIRES(mutex_);
    bool checkRunningJobs() REQUIRES(mutex_);
    bool startWhatFits(Instant now) REQUIRES(mutex_);
    bool place(LocalJob& job, Placement& placement) REQUIRES(mutex_);
    void defer(LocalJob& job, const Status& failure) REQUIRES(mutex_);
    std::vector<const LocalJob*> jobsTakingRoom() const REQUIRES(mutex_);

    const Settings& settings_;
    System& system_;
    LocalTranslator translator_;

    Mutex mutex_;
    MachineGauge gauge_ GUARDED_BY(mutex_);
    Spool spool_;
    Supervisor supervisor_;
    LocalJobs jobs_ GUARDED_BY(mutex_);
    LocalReservations reservations_ GUARDED_BY(mutex_);
    std::set<int64_t> active_ GUARDED_BY(mutex_);    // the jobs that are starting, have processes or are unsettled
    std::set<int64_t> settling_ GUARDED_BY(mutex_);  // those of them that the pool is reading
    StartFaults faults_ GUARDED_BY(mutex_);
    std::optional<DiskSpace> space_ GUARDED_BY(mutex_);
    bool isMeasuringSpace_ GUARDED_BY(mutex_) = false;
    std::condition_variable spaceMeasured_;
    std::function<void()> listener_ GUARDED_BY(mutex_);
    bool placementIsDue_ GUARDED_BY(mutex_) = true;
    Instant nextBoundary_ GUARDED_BY(mutex_);        // when a reservation next starts or ends
    Moment nextFullPass_ GUARDED_BY(mutex_);         // before this, a pass stops as soon as no CPU is free
    bool reasonsAreOld_ GUARDED_BY(mutex_) = false;  // the last pass stopped early
    std::string lastFailure_ GUARDED_BY(mutex_);

    TaskPool folders_;
    std::jthread thread_;
};

}  // namespace gridgate::local
