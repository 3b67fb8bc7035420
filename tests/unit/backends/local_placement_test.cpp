#include "backends/local/placement.h"
#include "support/check.h"

namespace gridgate::test {

// A machine with 4 CPUs, 4 GiB and three GPUs.
struct LocalQueue {
    local::LocalJob& add(int64_t cpus, std::optional<int> minutes, int64_t gibibytes = 0) {
        local::LocalJob& job = jobs[std::ssize(jobs)];
        job.need = {cpus, {gibibytes * kGiB}};
        if (minutes) job.wallTime = std::chrono::minutes(*minutes);
        return job;
    }

    void addWithGpus(int64_t count, const std::string& model = "", int64_t cpus = 1) {
        local::LocalJob& job = add(cpus, 60);
        job.gpuCount = count;
        job.gpuModel = model;
    }

    void reserve(int64_t cpus, int fromMinute, int toMinute) {
        local::LocalReservation& reservation = reservations["r"];
        reservation.id = "r";
        reservation.room.cpus = cpus;
        reservation.start = now + std::chrono::minutes(fromMinute);
        reservation.end = now + std::chrono::minutes(toMinute);
    }

    std::vector<local::Decision> decide() const {
        local::Placement placement({4, {4 * kGiB}}, {}, reservations, now, {}, {"a100", "v100", "a100"});
        std::vector<local::Decision> decisions;
        for (const auto& [id, job] : jobs) decisions.push_back(placement.place(job));
        return decisions;
    }

    // A letter for each job: it Starts, Waits or Never will.
    std::string outcome() const {
        std::string letters;
        for (const local::Decision& decision : decide()) letters += "SWLN"[static_cast<int>(decision.kind)];
        return letters;
    }

    Time now = at("2031-03-04T10:00:00Z");
    local::LocalJobs jobs;
    local::LocalReservations reservations;
};

TEST(aJobThatWaitsForGpusKeepsOnlyThoseFromLaterJobs) {
    LocalQueue queue;
    queue.addWithGpus(1, "a100");
    queue.addWithGpus(2, "A100");
    queue.addWithGpus(1, "a100");
    queue.addWithGpus(1);
    queue.add(2, 600);
    queue.addWithGpus(2, "v100");
    CHECK_EQUAL(queue.outcome(), "SWWSSL");
    const std::vector<local::Decision> decisions = queue.decide();
    CHECK(decisions[0].gpus == std::vector<int64_t>{0} && decisions[3].gpus == std::vector<int64_t>{1});
    CHECK_EQUAL(decisions[1].reason, "waiting for GPUs: it needs 2 GPUs of model A100, and other jobs leave 1");
    CHECK_CONTAINS(decisions[2].reason, "earlier job");
}

TEST(aJobThatWaitsForCpusKeepsItsGpusToo) {
    LocalQueue queue;
    queue.add(3, 120);
    queue.addWithGpus(1, "v100", 2);
    queue.addWithGpus(1, "v100");
    queue.addWithGpus(2, "a100");
    CHECK_EQUAL(queue.outcome(), "SWWS");
}

TEST(aLaterJobPassesOnlyIfItDelaysNobody) {
    LocalQueue queue;
    queue.add(2, 60);
    queue.add(4, 10);
    queue.add(1, 61);
    queue.add(1, 60);
    CHECK_EQUAL(queue.outcome(), "SWWS");
    CHECK_EQUAL(queue.decide()[1].estimatedStart, Instant(at("2031-03-04T11:00:00Z")));
    CHECK_CONTAINS(queue.decide()[2].reason, "earlier job");
}

TEST(endlessJobsCannotStarveALargeOne) {
    LocalQueue queue;
    queue.add(2, {});
    queue.add(4, {});
    queue.add(1, {});
    CHECK_EQUAL(queue.outcome(), "SWW");
    CHECK(!queue.decide()[1].estimatedStart);
}

TEST(aJobThatNeedsNoMemoryPassesOneThatWaitsForIt) {
    LocalQueue queue;
    queue.add(1, {}, 3);
    queue.add(1, {}, 2);
    queue.add(1, {});
    CHECK_EQUAL(queue.outcome(), "SWS");
    CHECK_CONTAINS(queue.decide()[1].reason, "needs 2 GiB, and other jobs leave 1 GiB");
}

TEST(noJobMayRunIntoAReservation) {
    LocalQueue queue;
    queue.reserve(4, 30, 60);
    queue.add(1, {});
    queue.add(1, 31);
    queue.add(1, 30);
    queue.add(1, 1).reservation = "r";
    queue.add(1, 1).reservation = "gone";
    CHECK_EQUAL(queue.outcome(), "WWSWN");
}

TEST(jobsInsideAReservationShareOnlyItsSlots) {
    LocalQueue queue;
    queue.reserve(2, 0, 60);
    queue.add(2, {}).reservation = "r";
    queue.add(1, {}).reservation = "r";
    queue.add(2, {});
    queue.add(1, {});
    CHECK_EQUAL(queue.outcome(), "SWSW");
}

}  // namespace gridgate::test
