#include "backends/pbs/cluster_parser.h"
#include "backends/pbs/job_parser.h"
#include "support/check.h"
#include "system/descriptor.h"

namespace gridgate::test {

// Output of real installations, which belongs to other projects and is not part of this repository.
static void withPbsCapture(const std::string& name, const std::function<void(const std::string&)>& check) {
    const std::filesystem::path folder = GRIDGATE_SOURCE_DIR "/../shared/corpus/pbs";
    if (!is_directory(folder)) return skip("the captures are not here");
    check(readFile(folder / (name + ".txt")));
}

// Of some commands only the JSON form has been recorded, which has the same attributes.
static pbs::Attributes pbsAttributesIn(const std::string& json, const char* kind) {
    const auto objects = nlohmann::json::parse(json).at(kind);
    pbs::Attributes attributes{objects.begin().key()};
    const auto members = objects.begin()->flatten();
    for (const auto& member : members.items()) {
        std::string name = member.key().substr(1);
        std::ranges::replace(name, '/', '.');
        const auto& value = member.value();
        attributes.values.emplace_back(name, value.is_string() ? value.get<std::string>() : value.dump());
    }
    return attributes;
}

TEST(aRealPbsSubmissionGivesItsJob) {
    withPbsCapture("qsub.openpbs23", [](const std::string& text) { CHECK(pbs::parseSubmission(text) == "1.pbs"); });
}

TEST(aRealPbsListingGivesEveryJobWithItsValuesMended) {
    withPbsCapture("qstat-f.pbspro-six-jobs", [](const std::string& text) {
        const Parsed<pbs::Attributes> parsed = pbs::parseJobListing(text);
        std::vector<JobInfo> jobs;
        std::string states;
        for (const pbs::Attributes& each : parsed.records)
            states += jobs.emplace_back(pbs::jobFrom(each, {}).info).nativeState;
        CHECK(states == "QQRHRH" && parsed.unreadable.empty());
        CHECK_CONTAINS(parsed.records[0].text("Output_Path"), "/PTOscaletest/");
        CHECK_CONTAINS(jobs[0].reason, "ineligible state");
        CHECK_EQUAL(jobs[0].submissionTime, at("2013-04-09T15:01:47Z"));
        CHECK(jobs[2].ownerName == "user02" && jobs[2].executionHosts == Strings{"b141", "b142", "b143", "b144"});
        CHECK(jobs[2].cpuTime == Seconds(14'727'363) && jobs[2].memUsage == Bytes{13'378'420 * kKiB});
        CHECK_EQUAL(jobs[2].estEndTime, at("2013-04-23T01:36:59Z"));
        CHECK_CONTAINS(jobs[3].reason, "waits for other jobs");
    });
}

TEST(aRealFinishedPbsJobHasItsEnding) {
    withPbsCapture("qstat-f.openpbs-finished", [](const std::string& text) {
        const SchedulerJob job = pbs::jobFrom(pbs::parseJobListing(text).records.at(0), {});
        CHECK(job.phase == Phase::Ended && job.info.outcome == Outcome::Succeeded && job.info.exitCode == 0);
        CHECK(job.info.jobId == "4.0d84d92bfbad" && job.tag.empty());
        CHECK_EQUAL(job.info.endTime, at("2026-07-17T07:51:47Z"));
    });
}

// For the job at that place in a capture of OpenPBS 23.06.
static void withLivePbsJob(const std::string& name, size_t place,
                           const std::function<bool(const SchedulerJob&)>& holds) {
    withPbsCapture("live/" + name, [&](const std::string& text) {
        CPPUNIT_ASSERT_MESSAGE(name, holds(pbs::jobFrom(pbs::parseJobListing(text).records.at(place), {})));
    });
}

TEST(eachEndingOfARealOpenPbsHasItsOutcome) {
    const std::pair<std::string, Outcome> endings[] = {
        {"ok", Outcome::Succeeded},         {"exit200", Outcome::Failed},        {"segv", Outcome::Failed},
        {"timeout", Outcome::TimedOut},     {"timeout-deaf", Outcome::TimedOut}, {"qdel", Outcome::Cancelled},
        {"qdel-force", Outcome::Cancelled}, {"qdel-queued", Outcome::Cancelled}, {"node-failed", Outcome::NodeFailed}};
    for (const auto& ending : endings)
        withLivePbsJob("qstat-f-w-x." + ending.first, 0,
                       [&](const SchedulerJob& job) { return job.info.outcome == ending.second; });
    withLivePbsJob("qstat-f-w-x.cput", 0,
                   [](const SchedulerJob& job) { return contains(job.info.reason, "CPU time limit"); });
}

TEST(eachWaitOfARealOpenPbsHasItsCause) {
    const auto has = [](Cause cause) { return [=](const SchedulerJob& job) { return job.info.cause == cause; }; };
    withLivePbsJob("qstat-f-w.outside", 1, has(Cause::SetTime));
    withLivePbsJob("qstat-f-w.outside", 3, has(Cause::Dependency));
    withLivePbsJob("qstat-f-w.outside", 4, has(Cause::Unstated));
    withLivePbsJob("qstat-f-w.system-hold", 0, has(Cause::HeldBeforeStart));
    withLivePbsJob("qstat-f-w.suspended", 0, has(Cause::Unstated));
    withLivePbsJob("qstat-f-w.resume-pending", 0, has(Cause::Resources));
    withLivePbsJob("qstat-f-w.suspended-deleted", 0, has(Cause::Completing));
}

TEST(aRealPbsNodeNamesTheArraysThatRunOnIt) {
    withPbsCapture("live/pbsnodes-a-v.array", [](const std::string& text) {
        CHECK_EQUAL(pbs::hostsOfArrays(pbs::parseVnodeListing(text).records).at("100[]"), {"node01"});
    });
}

TEST(realPbsReservationsHaveTheirWindowsAndNodes) {
    withPbsCapture("pbs_rstat-f.alcf", [](const std::string& text) {
        std::vector<ReservationInfo> all;
        for (const pbs::Attributes& each : pbs::parseReservationListing(text).records) {
            const ReservationInfo& info = all.emplace_back(pbs::reservationFrom(each, {}).value().info);
            CHECK_EQUAL((info.endTime.value() - info.startTime.value()).count(),
                        each.count("reserve_duration").value());
        }
        CHECK(all.size() == 5 && all[0].state == ReservationState::Active && all[4].state == ReservationState::Waiting);
        CHECK(all[0].owner == "use49" && all[0].label == "HACC-DAOS-Dbg" && all[0].groups == Strings{"LightDark"});
        CHECK_EQUAL(all[0].totalSlots(), 5 * 208);
    });
}

TEST(realPbsNodesAndQueuesHaveTheAttributesThatAreRead) {
    withPbsCapture("pbsnodes-json.openpbs23", [](const std::string& text) {
        const pbs::Attributes vnode = pbsAttributesIn(text, "nodes");
        const HostInfo host = pbs::hostsFrom({vnode}, {}).at(0);
        CHECK(!pbs::isTorqueNode(vnode) && host.state == HostState::up && host.osName == "linux");
        CHECK(host.cpuCount == 1 && host.usedCpuCount == 0 && host.totalMemory == Bytes{kGiB});
    });
    withPbsCapture("qstat-Qf-json.openpbs23", [](const std::string& text) {
        const QueueInfo queue = pbs::queueFrom(pbsAttributesIn(text, "Queue"), "workq");
        CHECK(queue.queueEnabled == true && queue.isDefault == true && !queue.maxJobs);
    });
    withPbsCapture("qstat-f-json.openpbs23", [](const std::string& text) {
        const SchedulerJob job = pbs::jobFrom(pbsAttributesIn(text, "Jobs"), {});
        CHECK(job.phase == Phase::Running && job.wallTime == Seconds(300) && job.info.executionHosts == Strings{"pbs"});
    });
}

TEST(torquesListingsHaveTheSameLayoutAndItsNodesAreRecognised) {
    withPbsCapture("pbsnodes-a.torque-ral", [](const std::string& text) {
        const std::vector<pbs::Attributes> nodes = pbs::parseVnodeListing(text).records;
        CHECK_EQUAL(nodes.size(), split(text, "     state = ").size() - 1);
        CHECK(std::ranges::all_of(nodes, pbs::isTorqueNode));
    });
    withPbsCapture("qstat-Qf.torque2", [](const std::string& text) {
        CHECK_EQUAL(pbs::queueFrom(pbs::parseQueueListing(text).records.at(0), "").maxJobs, 10);
    });
}

TEST(aRealPbsQueueHasItsAccessList) {
    withPbsCapture("live/qstat-f-w-Q.many", [](const std::string& text) {
        std::map<std::string, std::vector<AccessList>> lists;
        for (const pbs::Attributes& each : pbs::parseQueueListing(text).records)
            lists[each.name] = pbs::queueFrom(each, "").accessLists;
        CHECK(lists.at("acl") == std::vector{AccessList{{"user2"}}} && lists.at("closed").empty());
    });
}

TEST(aRealVnodesBuiltInResourcesAreNotFeatures) {
    withPbsCapture("live/pbsnodes-a-v.free", [](const std::string& text) {
        const HostInfo host = pbs::hostsFrom(pbs::parseVnodeListing(text).records, {}).at(0);
        CHECK(host.features.empty() && host.gpus.empty());
    });
}

}  // namespace gridgate::test
