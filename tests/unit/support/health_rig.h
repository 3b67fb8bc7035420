// A Rig with two hosts of four CPUs and 4 GiB, in which time passes by whole rounds of polls and examinations.
#pragma once

#include "support/rig.h"

namespace gridgate::test {

constexpr const char* kRerunnable = "<x:Rerunnable>true</x:Rerunnable>";

struct HealthRig : Rig {
    explicit HealthRig(HealthMode mode = HealthMode::report) {
        settings.health.mode = mode;
        settings.notify.smtp = "smtp://mail.invalid";
        settings.notify.from = "gridgate@example.org";
        settings.notify.admins = {"mailto:admin@example.org"};
        for (const char* name : {"n1", "n2"}) {
            HostInfo& host = backend.hostList.emplace_back();
            host.hostName = name;
            host.state = HostState::up;
            host.cpuCount = 4;
            host.usedCpuCount = 0;
            host.totalMemory = Bytes{4 * kGiB};
            host.reservedMemory = Bytes{};
        }
        pass();
    }

    void pass(Seconds time = {}) {
        system.advance(time + Milliseconds(1));
        poll();
        pollCluster();
        service->checker.task().runNow();
        service->yielder.task().runNow();
    }

    // Submits a job, which the scheduler then lists in that phase.
    std::string add(Phase phase, const std::string& extensions = "", const std::string& owner = "ann") {
        std::string id = accept(owner, extensions);
        dispatch();
        move(id, phase);
        return id;
    }

    SchedulerJob& listed(const std::string& id) { return *std::ranges::find(backend.jobs, id, &SchedulerJob::tag); }

    void move(const std::string& id, Phase phase, Cause cause = Cause::Unstated) {
        SchedulerJob& job = listed(id);
        job.phase = phase;
        job.info.cause = cause;
        job.info.jobStatus = phase == Phase::Running ? JobStatus::Running : JobStatus::Pending;
        job.info.executionHosts = phase == Phase::Running ? Strings{"n1"} : Strings{};
        pass();
    }

    Explanation why(const std::string& id) const { return service->reporter.explain(Caller::theService(), id); }

    // The number of jobs or hosts in each message that has been made since the last call.
    std::vector<size_t> alarms() {
        const Time now = service->system.time();
        store->closeDueBatches(now, now, now);
        std::vector<size_t> sizes;
        for (auto due = store->dueMessages(now); !due.empty(); due = store->dueMessages(now)) {
            sizes.push_back(due.front().items.size());
            store->removeMessage(due.front().id);
        }
        return sizes;
    }
};

}  // namespace gridgate::test
