#include "backends/lsf/host_parser.h"
#include "backends/lsf/job_parser.h"
#include "backends/lsf/queue_parser.h"
#include "backends/lsf/reservation_parser.h"
#include "support/check.h"
#include "system/descriptor.h"

namespace gridgate::lsf {

using test::at;

// Output of real installations, which belongs to other projects and is not part of this repository.
static bool hasCaptures() {
    if (std::filesystem::is_directory(GRIDGATE_SOURCE_DIR "/../shared/corpus/lsf")) return true;
    test::skip("the captures are not here");
    return false;
}

static std::string capture(std::string_view name) {
    return readFile(fmt::format(GRIDGATE_SOURCE_DIR "/../shared/corpus/lsf/{}.txt", name));
}

static Calendar inGeneva(std::string_view now) {
    static const Zone zone("Europe/Zurich");
    return {zone, at(now)};
}

TEST(realAnswersOfBsubGiveTheirId) {
    if (!hasCaptures()) return;
    CHECK_EQUAL(parseSubmission(capture("bsub.osc")), "542935");
    CHECK_EQUAL(parseSubmission(capture("bsub.volclava-default-queue")), "1");
    for (const char* name : {"bsub-error-slots.ert", "bkill.cern", "bjobs-notfound.ethz.stderr"})
        CHECK(!parseSubmission(capture(name)));
}

TEST(realJsonListingsGiveTheirJobs) {
    if (!hasCaptures()) return;
    const Calendar calendar = inGeneva("2018-01-09T12:00:00Z");
    const JobInfo done = parseJobs(capture("bjobs-json.dkfz-extended"), calendar).records.at(0).info;
    CHECK(done.jobId == "22005" && done.jobName == "ls -l" && done.ownerName == "otptest" && done.exitCode == 0);
    CHECK(done.outcome == Outcome::Succeeded && done.executionHosts == Strings{"exec-host"});
    CHECK(done.cpuTime == Seconds(1) && done.memUsage == parseSize("5.2G") && done.queueName == "short-dmg");
    CHECK_EQUAL(done.endTime, at("2017-12-28T18:56:00Z"));

    const Backend::Jobs six = parseJobs(capture("bjobs-json.dkfz-states"), calendar).records;
    CHECK(six.size() == 6 && six[0].info.outcome == Outcome::Failed && six[5].info.outcome == Outcome::Succeeded);
    CHECK_EQUAL(six[0].info.endTime, at("2018-01-07T08:59:00Z"));
    for (const char* name : {"bjobs-empty.osc.stderr", "bjobs-a-empty.osc.stderr"})
        CHECK(parseJobs(capture(name), calendar).saysEmpty);
}

TEST(realFieldsOfBjobsGiveStatesAndTimes) {
    if (!hasCaptures()) return;
    const Strings headings = words(
        "JOBID STAT EXIT_REASON EXEC_HOST USER SLOTS MAX_REQ_PROC FIRST_HOST QUEUE FINISH_TIME START_TIME %COMPLETE "
        "SUBMIT_TIME JOB_NAME");
    const std::string text = capture("bjobs-o.cern");
    Backend::Jobs jobs;
    for (const std::string_view line : split(trim(text), "\n")) {
        const std::vector<std::string_view> row = split(line, "|");
        const Fields record = underHeadings(headings, {row.begin(), row.end()});
        jobs.push_back(jobIn(record, inGeneva("2016-02-02T06:39:30Z")).value());
    }
    CHECK(jobs.at(0).info.outcome == Outcome::TimedOut && contains(jobs[0].info.reason, "run time limit"));
    CHECK(jobs.at(2).phase == Phase::Queued && jobs[2].info.submissionTime == at("2016-02-02T00:53:00Z"));
    CHECK(jobs.at(3).phase == Phase::Running && !jobs[3].info.endTime);
    CHECK_EQUAL(jobs[3].info.estEndTime, at("2016-02-02T06:40:00Z"));
}

TEST(realHostListingsJoin) {
    if (!hasCaptures()) return;
    std::vector<HostInfo> hosts = parseHosts(capture("bhosts.volclava")).records;
    addSizes(hostTable(capture("lshosts.volclava")), {}, hosts);
    addLoads(hostTable(capture("lsload.volclava")), hosts);
    const HostInfo& master = hosts.at(2);
    CHECK(master.features == Strings{"cs"} && master.gpus.empty());
    CHECK(master.state == HostState::up && master.cpuCount == 4 && master.usedCpuCount == 0 &&
          master.osName == "linux");
    CHECK(master.totalMemory == Bytes{32012 * kMiB} && master.freeMemory == Bytes{28 * kGiB});
    CHECK(master.freeFilesystem == Bytes{3321 * kMiB} && master.queueLength15M == 0.1);

    const std::vector<HostInfo> cloud = parseHosts(capture("bhosts-w.ibmcloud")).records;
    CHECK(cloud.at(0).hostName == "abc-re1-comp-1-9e6e-001.hpc.local" && cloud[0].cpuCount == 8);
    CHECK(cloud.at(1).occupancy == Occupancy::full && cloud[1].reason == "it has no job slots");

    std::vector<HostInfo> cut(2);
    cut[0].hostName = "icgen2host-";
    cut[1].hostName = "icgen2host-10-2";
    addSizes(hostTable(capture("lshosts.ibmcloud")), {}, cut);
    addLoads(hostTable(capture("lsload.ibmcloud")), cut);
    CHECK(cut[0].cpuArch == "x86_64" && cut[0].totalMemory == parseSize("15.4G") && !cut[0].totalSwap);
    CHECK(cut[1].freeMemory == parseSize("14.6G") && cut[1].freeSwap == Bytes{0} && cut[1].cpuUtilization == 0.01);
}

TEST(aRealHostThatReservationsClosedSaysSo) {
    if (!hasCaptures()) return;
    const auto hostFrom = [](const std::string& state, const char* name) {
        std::vector<HostInfo> hosts = parseHosts("HOST_NAME STATUS NJOBS\nchjtlnx2048 " + state + " 0").records;
        addSchedulingLoads(parseSchedulingLoads(capture(name)).records, hosts);
        return hosts.at(0);
    };
    const HostInfo closed = hostFrom("closed_Busy", "bhosts-l.ibm-closed-busy");
    CHECK(closed.state == HostState::up && closed.occupancy == Occupancy::full && !closed.freeMemory);
    CHECK_EQUAL(closed.reason,
                "reservations took its memory below the loadSched threshold of 100 MiB: 2.5 GiB is reserved, and 86 "
                "MiB is left");
    const HostInfo open = hostFrom("ok", "bhosts-l.ibm-ok");
    CHECK(open.reason.empty() && open.reservedMemory == Bytes{0});
}

TEST(realQueuesGiveTheirLimits) {
    if (!hasCaptures()) return;
    const QueueInfo normal = parseQueues(capture("bqueues-l.ibm-manual")).records.at(0);
    CHECK(normal.queueName == "normal" && normal.isDefault == true && normal.queuePriority == 30);
    CHECK(normal.queueEnabled == true && !normal.maxJobs && !normal.walltime);
    CHECK(normal.accessLists.empty());
    const QueueInfo urgent = parseQueues(capture("bqueues-l.sanger")).records.at(0);
    CHECK(urgent.isDefault == false && urgent.maxJobs == 20 && urgent.walltime == std::chrono::hours(48));
    CHECK(isAmong(NamedValue{"MEMLIMIT", "250 G"}, urgent.additionalInfo));
    CHECK(isAmong(NamedValue{"DEFAULT MEMLIMIT", "100 M"}, urgent.additionalInfo));
}

TEST(aRealReservationHasAllItsHosts) {
    if (!hasCaptures()) return;
    const Calendar calendar = inGeneva("2015-03-30T12:00:00Z");
    const ReservationInfo info = parseReservations(capture("brsvs.ncar"), calendar).records.at(0).info;
    CHECK(info.reservationName == "wrfrt" && info.users == Strings{"wrfrt"});
    CHECK_EQUAL(info.resources, {{"ys0407-ib", 32}, {"ys0334-ib", 32}});
    CHECK(info.startTime == at("2015-03-30T19:40:00Z") && info.endTime == at("2015-03-30T23:55:00Z"));
}

}  // namespace gridgate::lsf
