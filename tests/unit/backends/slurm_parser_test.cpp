#include "backends/slurm/cluster_parser.h"
#include "backends/slurm/job_parser.h"
#include "backends/slurm/states.h"
#include "support/check.h"
#include "support/property.h"

namespace gridgate::test {

// A row as squeue or sinfo prints it for a table whose secret is "s3".
static std::string slurmRow(const Strings& cells) {
    return join(cells, "@s3|") + "@s3;\n";
}

static std::string squeueRow(const std::string& id, const std::string& text, const std::string& state = "RUNNING",
                             const std::string& exit = "0") {
    return slurmRow({id, "ann", state, exit, "100", "200", "500", "n[1-2]", "batch", "None", "(null)", text, text,
                     "/home/ann", ""});
}

static Parsed<SchedulerJob> squeueJobs(const std::string& rows) {
    return slurm::parseJobs(slurmRow(Strings(15, "HEADING")) + rows, slurm::jobTable("s3"));
}

TEST(everySlurmJobStateInTheManualHasAPhase) {
    const std::pair<Phase, std::string_view> expected[] = {
        {Phase::Queued, "PENDING CONFIGURING POWER_UP_NODE REQUEUED REQUEUE_FED EXPEDITING"},
        {Phase::Held, "REQUEUE_HOLD SPECIAL_EXIT RESV_DEL_HOLD"},
        {Phase::Running, "RUNNING COMPLETING RESIZING SIGNALING STAGE_OUT"},
        {Phase::Suspended, "SUSPENDED STOPPED"},
        {Phase::Ended, "COMPLETED FAILED CANCELLED PREEMPTED TIMEOUT DEADLINE OUT_OF_MEMORY NODE_FAIL BOOT_FAIL"},
        {Phase::Unknown, "REVOKED LAUNCH_FAILED RECONFIG_FAIL UPDATE_DB SOMETHING_NEW"}};
    for (const auto& [phase, states] : expected) {
        for (const std::string& state : words(states)) {
            SchedulerJob job;
            slurm::applyJobState(state, "None", job);
            CHECK(job.phase == phase && job.info.outcome.has_value() == (phase == Phase::Ended));
        }
    }
    SchedulerJob held;
    slurm::applyJobState("PENDING", "launch failed requeued held", held);
    CHECK(held.phase == Phase::Held);
}

TEST(aSlurmNodesModifiersOutrankItsBaseState) {
    const std::pair<HostState, std::string_view> expected[] = {
        {HostState::up, "idle mixed allocated idle+completing idle+reserved idle+cloud+powered_down mixed+planned"},
        {HostState::up, "mixed+cloud+not_responding+powering_up"},
        {HostState::offline, "idle+drain allocated+drain mixed+fail idle+maintenance+reserved future idle+invalid_reg"},
        {HostState::down, "down down+drain allocated+not_responding idle+drain+not_responding down+reboot_issued"},
        {HostState::unknown, "unknown unknown+not_responding novel"}};
    for (const auto& [state, spellings] : expected) {
        for (const std::string& spelling : words(spellings)) {
            HostInfo host;
            slurm::applyNodeState(spelling, host);
            CHECK_EQUAL(host.state, state);
            CHECK_EQUAL(host.occupancy == Occupancy::full, spelling == "allocated");
        }
    }
}

TEST(slurmsExitIsAWaitStatusOrACodeAndSignal) {
    const auto ended = [](const std::string& state, const std::string& exit) {
        return squeueJobs(squeueRow("1", "", state, exit)).records.at(0).info;
    };
    CHECK(ended("FAILED", "768").exitCode == 3 && ended("FAILED", "3:0").exitCode == 3);
    CHECK(ended("FAILED", "9").signal == 9 && ended("FAILED", "0:9").signal == 9);
    CHECK(!ended("NODE_FAIL", "0").exitCode && !ended("OUT_OF_MEMORY", "0:125").signal);
    CHECK(!ended("NODE_FAIL", "0:1").signal);
    CHECK_CONTAINS(ended("FAILED", "4021").reason, "could not launch");
}

TEST(onlySqueuesHeadingMakesAnEmptyQueue) {
    CHECK(squeueJobs("").saysEmpty);
    CHECK(!slurm::parseJobs("", slurm::jobTable("s3")).saysEmpty);
    CHECK(!squeueJobs(slurmRow({"1", "other columns"})).saysEmpty);
    CHECK_EQUAL(squeueJobs(slurmRow({"1", "other columns"}) + squeueRow("2", "")).records.size(), 1);
}

TEST(aSlurmListingThatStopsWithinARowIsNoListing) {
    const std::string row = squeueRow("2", "");
    for (size_t kept = 1; kept + 1 < row.size(); ++kept) {
        const auto parsed = squeueJobs(squeueRow("1", "") + row.substr(0, kept));
        CHECK(parsed.records.empty() && !parsed.saysEmpty);
    }
}

TEST(aSlurmJobWhoseCommentWasOverwrittenIsNoOutsider) {
    std::string row = squeueRow("1", "half done");
    CHECK(squeueJobs(row).records.at(0).isOutsider);
    row.replace(row.find("/home/ann"), 9, "/jobs/ann/ab12/work");
    CHECK(!squeueJobs(row).records.at(0).isOutsider);
}

TEST(aSlurmTagCountsOnlyForItsAccount) {
    CHECK_EQUAL(squeueJobs(squeueRow("1", "gridgate:ab12:ann")).records.at(0).tag, "ab12");
    CHECK_EQUAL(squeueJobs(squeueRow("1", "gridgate:ab12:bob")).records.at(0).tag, "");
}

TEST(sacctGivesOnlyJobsThatHaveEnded) {
    const auto parsed = slurm::parseAccounting(
        "JobID|User\n7|ann|CANCELLED by 1000|0:0|100|None|150|None assigned|batch\n"
        "8|ann|RUNNING|0:0|100|120|Unknown|n1|batch\n");
    const JobInfo& job = parsed.records.at(0).info;
    CHECK(parsed.records.size() == 1 && job.outcome == Outcome::Cancelled && job.executionHosts.empty());
}

TEST(sacctGivesTheCpuTimeOfAllAJobsStepsWhereItWasMeasured) {
    const auto parsed = slurm::parseAccounting(
        "JobID|User\n7|ann|COMPLETED|0:0|100|120|150|n1|batch|1-00:01:02\n7.0||COMPLETED|0:0|120|120|150|n1||00:03."
        "100\n"
        "8|ann|COMPLETED|0:0|100|120|150|n1|batch|00:00:00\n");
    CHECK_EQUAL(parsed.records.size(), 2U);
    CHECK(parsed.records[0].info.cpuTime == Seconds(86462) && !parsed.records[1].info.cpuTime);
}

TEST(slurmHostListsAreExpanded) {
    CHECK_EQUAL(slurm::expandHosts("n[09-10,7],gpu,r[1-2]x[1-2]"),
                {"n09", "n10", "n7", "gpu", "r1x1", "r1x2", "r2x1", "r2x2"});
    for (const char* list : {"n[1-", "n[2-1]", "n[1-4000000000]", "a[1-999]b[1-999]"})
        CHECK(slurm::expandHosts(list).empty());
}

TEST(aSlurmReservationsCpusAreSharedOutInOrder) {
    const auto parsed =
        slurm::parseReservations("ReservationName=gg_ab StartTime=1 EndTime=2 Nodes=n[1-3] TRES=cpu=11 Users=ann\n",
                                 {{"n1", 2}, {"n2", 8}, {"n3", 8}});
    CHECK_EQUAL(parsed.records.at(0).tag, "ab");
    CHECK_EQUAL(parsed.records.at(0).info.resources, {{"n1", 2}, {"n2", 8}, {"n3", 1}});
}

TEST(aSlurmHostsQueuesDoNotFollowTheOrderOfTheListing) {
    std::string nodes = slurmRow(Strings(12, "HEADING"));
    for (const char* partition : {"short", "batch"})
        nodes += slurmRow({"n1", partition, "idle", "0/4/0/4", "0.00", "1024", "0", "900", "0", "", "", "none"});
    CHECK_EQUAL(slurm::parseNodes(nodes, slurm::nodeTable("s3")).records.at(0).queues, {"batch", "short"});
}

TEST(aLargeSlurmClusterIsReadWhole) {
    std::string nodes = slurmRow(Strings(12, "HEADING"));
    std::string details;
    std::string jobs;
    for (int i = 0; i < 2000; ++i) {
        for (const char* partition : {"batch", "short"}) {
            nodes += slurmRow({fmt::format("n{}", i), partition, "mixed", "1/63/0/64", "16.00", "1024", "16", "900",
                               "0", "gpu:a100:2(S:0,1),gpu:v100:1", "gpu:(null):1(IDX:0,2),mps:0", "none"});
        }
        details += fmt::format("NodeName=n{} Arch=aarch64 OS=Linux 6.1 #1 RealMemory=1024\n", i);
    }
    for (int i = 0; i < 5000; ++i) jobs += squeueRow(std::to_string(i), "name");
    CHECK_EQUAL(squeueJobs(jobs).records.size(), 5000);
    std::vector<HostInfo> hosts = slurm::parseNodes(nodes, slurm::nodeTable("s3")).records;
    slurm::addPlatforms(details, hosts);
    CHECK(hosts.size() == 2000 && hosts.back().cpuArch == "arm" && hosts.back().cpuUtilization == 0.25);
    CHECK_EQUAL(hosts.back().additionalResources, {{"gres/gpu", 3, 1}});
}

TEST(noTextSpoilsASlurmListingOrMakesAParserThrow) {
    const Strings pieces = {"\n",          "|",       ";",          "@",
                            "s",           " ",       "=",          ",",
                            "[",           "]",       "-",          "9",
                            "\xff",        ":",       "(",          "ReservationName=",
                            " StartTime=", " Nodes=", " TRES=cpu=", "PartitionName=",
                            "NodeName="};
    CHECK(forAllTexts(pieces, [](const std::string& text) {
        slurm::parseAccounting(text);
        slurm::parsePartitions(text);
        slurm::parseReservations(text, {});
        slurm::parseNodes(slurmRow(Strings(12, "")) + "n1@s3|" + slurmRow(Strings(11, text)), slurm::nodeTable("s3"));
        const auto jobs = squeueJobs(squeueRow("1", text) + squeueRow("2", "plain")).records;
        return jobs.size() == 2 && jobs[0].info.jobName == wellFormed(text) && jobs[1].info.jobName == "plain";
    }));
}

TEST(aSlurmCountThatCannotBeTrueIsUnknown) {
    const std::string node =
        slurmRow({"n1", "batch", "mixed", "-1/0/0/9223372036854775807", "", "", "", "", "", "", "", ""});
    const HostInfo host = slurm::parseNodes(slurmRow(Strings(12, "")) + node, slurm::nodeTable("s3")).records.at(0);
    CHECK(!host.cpuCount && !host.usedCpuCount);
    CHECK(!squeueJobs(squeueRow("1", "", "FAILED", "-1:0")).records.at(0).info.exitCode);
}

TEST(aSlurmHostListCannotMultiplyALongName) {
    CHECK_EQUAL(slurm::expandHosts(std::string(254, 'n') + "[1-9]").size(), 9);
    CHECK(slurm::expandHosts(std::string(255, 'n') + "[1-9]").empty());
    CHECK(slurm::expandHosts("n[" + std::string(300, '0') + "-9]").empty());
}

TEST(aSlurmReasonSaysWhetherWaitingHelps) {
    const std::pair<const char*, Cause> reasons[] = {
        {"QOSMaxGRESPerJob", Cause::TooLarge},
        {"AssocMaxGRESPerNode", Cause::TooLarge},
        {"QOSMaxBillingPerJob", Cause::TooLarge},
        {"QOSMinGRES", Cause::TooSmall},
        {"QOSMaxWallDurationPerJobLimit", Cause::TooLong},
        {"QOSMaxGRESPerUser", Cause::OwnersShare},
        {"MaxCpuPerAccount", Cause::GroupsShare},
        {"AssocGrpCPUMinutesLimit", Cause::BudgetSpent},
        {"QOSMaxJobsPerUserLimit", Cause::Quota},
        {"Job's account not permitted to use this partition (gpu allows a not b)", Cause::NotPermitted},
        {"AccountNotAllowed", Cause::NotPermitted},
        {"DependencyNeverSatisfied", Cause::DependencyFailed},
        {"ReqNodeNotAvail, Reserved for maintenance", Cause::Maintenance},
        {"Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions",
         Cause::HostsUnavailable}};
    SchedulerJob job;
    for (const auto& [reason, cause] : reasons) {
        slurm::applyJobState("PENDING", reason, job);
        CPPUNIT_ASSERT_MESSAGE(reason, job.info.cause == cause);
    }
    slurm::applyJobState("REQUEUE_HOLD", "launch failure limit exceeded requeued held", job);
    CHECK(job.phase == Phase::Held && job.info.cause == Cause::HeldAfterStart);
}

TEST(aNodeThatOnlyItsSlurmPartitionNamesIsHidden) {
    std::vector<HostInfo> hosts(1);
    hosts[0].hostName = "n1";
    slurm::addHiddenNodes("PartitionName=batch Nodes=n1,c[1-2]\nPartitionName=cloud Nodes=c2\n", hosts);
    CHECK(hosts.size() == 3 && !hosts[0].isHidden && hosts[1].isHidden && hosts[2].hostName == "c2");
    CHECK_EQUAL(hosts[2].queues, {"batch", "cloud"});
}

static HostInfo slurmNodeWith(const std::string& gres, const std::string& used) {
    const std::string node = slurmRow({"n1", "batch", "mixed", "1/3/0/4", "", "", "", "", "", gres, used, "none"});
    return slurm::parseNodes(slurmRow(Strings(12, "")) + node, slurm::nodeTable("s3")).records.at(0);
}

TEST(aSlurmNodesGpusAreCountedByType) {
    const HostInfo host = slurmNodeWith("gpu:v100:1,gpu:a100:2(S:0,1),gpu:a100:2(S:2-3),gpumem:a100:no_consume:80G",
                                        "gpu:a100:3(IDX:0,2-3),gpu:v100:0(IDX:N/A),gpumem:0");
    CHECK_EQUAL(host.gpus, {{"a100", 4, 3}, {"v100", 1, 0}});
    CHECK_EQUAL(host.additionalResources.at(0), ResourceUse{"gres/gpu", 5, 3});
    CHECK_EQUAL(slurmNodeWith("gpu:4", "gpu:(null):1(IDX:0)").gpus, {{"", 4, 1}});
    CHECK_EQUAL(slurmNodeWith("gpu:no_consume:4", "gpu:0").gpus, {{"", 4, 0}});
    CHECK(slurmNodeWith("mps:400,gpu:0", "gpu:0").gpus.empty() && slurmNodeWith("(null)", "gpu:0").gpus.empty());
}

TEST(theUseOfASlurmGpuTypeIsAbsentUnlessItFollowsFromTheListing) {
    CHECK_EQUAL(slurmNodeWith("gpu:a100:2", "gpu:1").gpus, {{"a100", 2, 1}});
    CHECK_EQUAL(slurmNodeWith("gpu:a100:2", "(null)").gpus, {{"a100", 2}});
    CHECK_EQUAL(slurmNodeWith("gpu:a100:2,gpu:v100:1", "gpu:0").gpus, {{"a100", 2, 0}, {"v100", 1, 0}});
    CHECK_EQUAL(slurmNodeWith("gpu:a100:2,gpu:v100:1", "gpu:1").gpus, {{"a100", 2}, {"v100", 1}});
}

TEST(aSlurmNodesFeaturesAreThoseThatAJobCanName) {
    std::vector<HostInfo> hosts = {slurmNodeWith("", "")};
    slurm::addPlatforms("NodeName=n1 AvailableFeatures=knl,ib,x=1,ib,cache ActiveFeatures=knl RealMemory=1\n", hosts);
    CHECK_EQUAL(hosts[0].features, {"cache", "ib", "knl"});
    slurm::addPlatforms("NodeName=n1 AvailableFeatures=(null) RealMemory=1\n", hosts);
    CHECK(hosts[0].features.empty());
}

TEST(aSlurmPartitionAdmitsRootAndItsGroups) {
    const auto listsOf = [](const std::string& members) {
        return slurm::parsePartitions("PartitionName=p " + members).records.at(0).accessLists;
    };
    CHECK(listsOf("AllowGroups=ALL AllowAccounts=physics RootOnly=NO").empty());
    CHECK(listsOf("AllowGroups=a,b RootOnly=NO") == std::vector{AccessList{{"root"}, {"a", "b"}}});
    CHECK(listsOf("AllowGroups=a,b RootOnly=YES") == std::vector{AccessList{{"root"}}});
}

}  // namespace gridgate::test
