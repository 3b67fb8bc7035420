#include "backends/htcondor/class_ad.h"
#include "backends/htcondor/cluster_parser.h"
#include "backends/htcondor/job_parser.h"
#include "support/check.h"
#include "support/property.h"

namespace gridgate::test {

// Laid out as HTCondor does it, from each ad's members.
static std::string condorListing(const Strings& ads) {
    return "[\n{\n  " + join(ads, "\n}\n,\n{\n  ") + "\n}\n]\n";
}

static SchedulerJob condorJob(const std::string& members) {
    const std::string ad = R"("ClusterId": 7, "ProcId": 0, "Owner": "ann", )" + members;
    return htcondor::parseJobs(condorListing({ad}), "batch").records.at(0);
}

static HostInfo condorMachine(Strings slots) {
    for (std::string& slot : slots) slot += R"(, "Machine": "n1", "TotalCpus": 4.0, "TotalMemory": 64)";
    return htcondor::parseMachines(condorListing(slots)).records.at(0);
}

TEST(everyHtCondorJobStatusHasAMeaning) {
    const std::vector<std::pair<JobStatus, Phase>> meanings = {
        {JobStatus::Unknown, Phase::Unknown}, {JobStatus::Pending, Phase::Queued},
        {JobStatus::Running, Phase::Running}, {JobStatus::Done, Phase::Ended},
        {JobStatus::Done, Phase::Ended},      {JobStatus::Pending, Phase::Held},
        {JobStatus::Running, Phase::Running}, {JobStatus::Suspended, Phase::Suspended}};
    for (size_t code = 0; code < meanings.size(); ++code) {
        const SchedulerJob job = condorJob(fmt::format(R"("JobStatus": {})", code));
        CHECK(std::pair(job.info.jobStatus, job.phase) == meanings[code]);
    }
    CHECK(condorJob(R"("JobStatus": 3, "RemoteHost": "slot1@n1")").phase != Phase::Ended);
}

TEST(onlyAHoldAtALimitEndsAnHtCondorJob) {
    const auto held = [](int code, int subCode) {
        return condorJob(fmt::format(
            R"("JobStatus": 5, "HoldReason": "why", "HoldReasonCode": {}, "HoldReasonSubCode": {})", code, subCode));
    };
    CHECK(held(47, 0).phase == Phase::Ended && held(47, 0).info.outcome == Outcome::TimedOut);
    CHECK(held(46, 0).info.outcome == Outcome::TimedOut && held(3, 7102).info.outcome == Outcome::OutOfMemory);
    CHECK(held(3, 0).phase == Phase::Held && held(14, 2).phase == Phase::Held && held(14, 2).info.reason == "why");
}

TEST(aHoldForMemoryEndsOnlyGridgatesOwnJob) {
    const std::string own = R"("GridgateId": "ab12", "Iwd": "/jobs/ann/ab12/work", )";
    const auto held = [](const std::string& members, int code, int subCode, std::string_view reason) {
        return condorJob(members + fmt::format(R"("JobStatus": 5, "NumJobStarts": 1, "HoldReason": "{}", )"
                                               R"("HoldReasonCode": {}, "HoldReasonSubCode": {})",
                                               reason, code, subCode));
    };
    CHECK_EQUAL(held(own, 34, 102, "").info.outcome, Outcome::OutOfMemory);
    CHECK_EQUAL(held(own, 34, 0, "Job has gone over cgroup memory limit of 128 megabytes").info.outcome,
                Outcome::OutOfMemory);
    CHECK_EQUAL(held(own, 26, 0, "Memory usage too high").info.outcome, Outcome::OutOfMemory);
    CHECK(held(own, 34, 104, "Job has exceeded request_disk").phase == Phase::Held);
    CHECK(held(own, 1, 0, "held to look at its memory").phase == Phase::Held);
    CHECK(held("", 34, 102, "").phase == Phase::Held);
}

TEST(aTagInAClassAdCountsOnlyInItsOwnersFolder) {
    CHECK_EQUAL(condorJob(R"("GridgateId": "ab12", "Iwd": "/jobs/ann/ab12/work")").tag, "ab12");
    CHECK_EQUAL(condorJob(R"("GridgateId": "ab12", "Iwd": "/jobs/bob/ab12/work")").tag, "");
    CHECK_EQUAL(condorJob(R"("GridgateId": "/jobs/bob/ab12", "Iwd": "/jobs/bob/ab12/work")").tag, "");
}

TEST(aParallelHtCondorJobNamesEachMachineOnce) {
    const SchedulerJob job =
        condorJob(R"("JobStatus": 2, "JobCurrentStartDate": 60, "remotehosts": "slot1@n1,slot2@n1,slot1_1@n2")");
    CHECK_EQUAL(job.info.executionHosts, {"n1", "n2"});
}

TEST(aBrokenAdSpoilsNoOtherButHalfAListingIsNone) {
    const std::string listing = condorListing({R"("ClusterId": nan)", R"("ClusterId": 2, "ProcId": 1)"});
    const Parsed<SchedulerJob> parsed = htcondor::parseJobs(listing, "batch");
    CHECK(parsed.unreadable.size() == 1 && parsed.records.at(0).info.jobId == "2.1");
    for (const std::string& text : {listing.substr(0, listing.size() - 2), std::string("-- Failed to fetch ads\n")}) {
        CHECK(htcondor::parseJobs(text, "").records.empty() && !htcondor::parseJobs(text, "").saysEmpty);
    }
    CHECK(htcondor::parseJobs("", "").saysEmpty && htcondor::parseJobs("[\n]\n", "").saysEmpty);
}

TEST(everyHtCondorSlotStateHasAMeaning) {
    const std::vector<std::tuple<std::string, HostState, int64_t>> meanings = {
        {"Owner", HostState::offline, 0},   {"Unclaimed", HostState::up, 0},  {"Matched", HostState::up, 4},
        {"Claimed", HostState::up, 4},      {"Preempting", HostState::up, 4}, {"Backfill", HostState::up, 0},
        {"Drained", HostState::offline, 0}, {"New", HostState::unknown, 0}};
    for (const auto& [name, state, used] : meanings) {
        const HostInfo host = condorMachine({fmt::format(R"("State": "{}", "Cpus": 4)", name)});
        CHECK(host.state == state && host.usedCpuCount == used);
    }
    CHECK(condorMachine({R"("State": "Unclaimed", "Offline": true)"}).state == HostState::down);
}

TEST(aDynamicSlotCountsAsUsedButItsParentGivesTheState) {
    const std::string busy = R"("SlotType": "Dynamic", "State": "Claimed", "Cpus": 3, "Memory": 8)";
    const HostInfo host = condorMachine(
        {busy, busy + R"(, "Absent": true)", R"("SlotType": "Partitionable", "State": "Drained", "Cpus": 1)"});
    CHECK(host.state == HostState::offline && host.usedCpuCount == 3 && host.reservedMemory == Bytes{8 * kMiB});
}

TEST(theQueueIsTheScheddOnThisHost) {
    const std::string schedds = condorListing(
        {R"("Machine": "a.example.org", "MaxJobsRunning": 5)", R"("Machine": "b.example.org", "MaxJobsRunning": 0)"});
    CHECK_EQUAL(htcondor::parseQueues(schedds, "a", {}).records.at(0).maxJobs, 5);
    CHECK_EQUAL(htcondor::parseQueues(schedds, "b", {}).records.at(0).queueEnabled, false);
    CHECK(!htcondor::parseQueues(schedds, "c", {}).records.at(0).maxJobs);
}

TEST(onlyAJobIdReachesAnHtCondorConstraint) {
    CHECK_EQUAL(htcondor::parseSubmission("WARNING: 1 - 2\n12.0 - 12.0\n"), "12.0");
    CHECK(htcondor::amongJobs({"1.0", "unnamed", "-1.0", "2.0\"", "3.1"}).ends_with(R"({"1.0","3.1"}))"));
}

TEST(noAdMakesAnHtCondorParserThrowOrLoseItsNeighbour) {
    const Strings pieces = {"\"JobStatus\": ",
                            "\"Machine\": ",
                            "\"QDate\": ",
                            "\"x\"",
                            "5",
                            "1e999",
                            "-",
                            ",",
                            "\n",
                            "{",
                            "}",
                            "[",
                            "]",
                            "\xff",
                            "\"",
                            "\\"};
    CHECK(forAllTexts(pieces, [](const std::string& text) {
        const std::string listing = condorListing({text, R"("ClusterId": 2, "ProcId": 1, "Machine": "n1")"});
        const std::vector<SchedulerJob> jobs = htcondor::parseJobs(listing, "").records;
        return jobs.size() == 1 && jobs[0].info.jobId == "2.1" && !htcondor::parseMachines(listing).records.empty();
    }));
}

static std::string condorGpuSlot(std::string_view type, std::string_view state, int gpus, std::string_view more = "") {
    return fmt::format(R"("SlotType": "{}", "State": "{}", "GPUs": {}, "TotalGPUs": 3{})", type, state, gpus, more);
}

TEST(anHtCondorMachinesGpusAreCountedByTheModelThatEachSlotNames) {
    const std::string titan = R"(, "GPUs_DeviceName": "TITAN RTX")";
    const std::string taken = condorGpuSlot("Dynamic", "Claimed", 1, titan);
    const auto gpusBeside = [&](int left, const std::string& model) {
        return condorMachine({condorGpuSlot("Partitionable", "Unclaimed", left, model), taken}).gpus;
    };
    CHECK_EQUAL(gpusBeside(2, titan), {{"TITAN RTX", 3, 1}});
    CHECK_EQUAL(gpusBeside(0, ""), {{"TITAN RTX", 3, 1}});
    CHECK_EQUAL(gpusBeside(2, ""), {{"", 2, 0}, {"TITAN RTX", 1, 1}});
    CHECK_EQUAL(condorMachine({condorGpuSlot("Static", "Claimed", 3, R"(, "CUDADeviceName": "K80")")}).gpus,
                {{"K80", 3, 3}});
    CHECK(condorMachine({R"("State": "Unclaimed", "GPUs": 0, "TotalGPUs": 0)"}).gpus.empty());
}

TEST(theUseOfAnAbsentMachinesGpusIsUnknown) {
    CHECK_EQUAL(condorMachine({condorGpuSlot("Static", "Claimed", 3, R"(, "Absent": true)")}).gpus, {{"", 3}});
}

}  // namespace gridgate::test
