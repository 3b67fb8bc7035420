#include "service/health/cpu_watch.h"

#include "service/health/rules.h"

namespace gridgate::health {

void CpuWatch::sample(const ListedJobs& jobs) {
    const HealthSettings& settings = settings_.health;
    const Seconds age = ageFor(Diagnosis::NoCpuUse, settings);
    const Moment now = clock_.steadyNow();
    if (settings.off.contains(Diagnosis::NoCpuUse) || now - sampled_ < std::max(age / 6, Seconds(1))) return;
    sampled_ = now;

    // Not every scheduler counts what a job uses on its other hosts.
    std::map<std::string, CpuUse> times;
    Strings untold;
    const Time latestStart = clock_.time() - age / 6;
    const auto add = [&](const JobInfo& job) {
        if (job.jobStatus != JobStatus::Running || job.executionHosts.size() != 1 || job.startTime > latestStart)
            return;
        if (job.cpuTime) times[job.jobId] = {*job.cpuTime};
        if (!job.cpuTime) untold.push_back(job.jobId);
    };
    for (const auto& [id, job] : jobs.ours) add(job);
    for (const OutsideJob& job : jobs.others) add(job.info);
    if (!untold.empty()) times.merge(cluster_.backend().cpuTimes(untold));

    const Seconds leastGrowth = std::max(age / 100, Seconds(1));  // a script that only polls uses some
    const Lock lock(mutex_);
    std::unordered_map<std::string, Use> uses;
    for (const auto& [id, cpu] : times) {
        const auto earlier = uses_.find(id);
        const bool hasGrown = earlier == uses_.end() || cpu.newestStep != earlier->second.cpu.newestStep ||
                              std::chrono::abs(cpu.time - earlier->second.cpu.time) >= leastGrowth;
        uses[id] = hasGrown ? Use{cpu, now, now} : Use{earlier->second.cpu, earlier->second.grew, now};
    }
    uses_.swap(uses);
}

Seconds CpuWatch::idleTimeOf(const std::string& nativeId) const {
    const Lock lock(mutex_);
    const auto found = uses_.find(nativeId);
    return found == uses_.end() ? Seconds(0) : std::chrono::floor<Seconds>(found->second.sampled - found->second.grew);
}

}  // namespace gridgate::health
