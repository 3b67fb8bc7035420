// The samples are cut down from what Grid Engine 8.1.9 prints, with other values.
#include "backends/gridengine/accounting_parser.h"
#include "backends/gridengine/cluster_parser.h"
#include "backends/gridengine/host_parser.h"
#include "backends/gridengine/job_parser.h"
#include "backends/gridengine/states.h"
#include "support/check.h"
#include "support/property.h"

namespace gridgate::test {

static std::string qstatOf(const std::string& rows) {
    return "<?xml version='1.0'?><job_info><queue_info>" + rows + "</queue_info><job_info/></job_info>\n";
}

static std::string qstatRow(std::string_view number, std::string_view more) {
    return fmt::format("<job_list><JB_job_number>{}</JB_job_number><state>r</state>{}</job_list>", number, more);
}

static std::string qacctRecord(std::string_view failed, int status, std::string_view more = "") {
    return fmt::format(
        "=====\nqname all.q\njobnumber 7\naccount gridgate_ab\nend_time Tue Mar  4 10:00:00 2031\nfailed {}\n"
        "exit_status {}\n{}",
        failed, status, more);
}

static HostInfo qhostWith(const Strings& states) {
    std::string queues;
    for (const std::string& state : states) {
        queues += fmt::format(
            "<queue name='q'><queuevalue name='slots'>4</queuevalue>"
            "<queuevalue name='state_string'>{}</queuevalue></queue>",
            state);
    }
    return gridengine::parseHosts("<?xml version='1.0'?><qhost><host name='n1'>" + queues + "</host></qhost>")
        .records.at(0)
        .info;
}

TEST(everyQstatJobStateHasAPhase) {
    const std::pair<const char*, Phase> manual[] = {
        {"qw Rq", Phase::Queued},
        {"hqw hRwq hRq Eqw Ehqw EhRqw", Phase::Held},
        {"r hr t Rr Rt dr dt dRr dRt", Phase::Running},
        {"s ts S tS T tT Rs Rts RS RtS RT RtT ds dS dT dRs dRS dRT", Phase::Suspended},
        {"z", Phase::Ended},
        {"?", Phase::Unknown}};
    for (const auto& [states, phase] : manual) {
        for (const std::string& state : words(states)) {
            SchedulerJob job;
            gridengine::applyJobState(state, job);
            CHECK(job.phase == phase && job.info.nativeState == state);
        }
    }
}

TEST(aHostIsAsAbleAsItsBestQueueInstance) {
    const std::pair<const char*, HostState> manual[] = {{"a A S", HostState::up},
                                                        {"s C d D E c o ad", HostState::offline},
                                                        {"u au adu", HostState::down},
                                                        {"?", HostState::unknown}};
    for (const auto& [states, expected] : manual) {
        for (const std::string& state : words(states)) CHECK_EQUAL(qhostWith({state}).state, expected);
    }
    CHECK_EQUAL(qhostWith({"a", "d"}).occupancy, Occupancy::full);
    CHECK(qhostWith({"d", ""}).state == HostState::up && !qhostWith({"d", ""}).occupancy);
}

TEST(qstatRowsFoldIntoJobsAndTasks) {
    const auto parsed =
        gridengine::parseJobs(qstatOf(qstatRow("1", "<queue_name>a@n1</queue_name><JB_name>\xff%lt;</JB_name>") +
                                      qstatRow("1", "<queue_name>a@n2</queue_name>") + qstatRow("x", "") +
                                      qstatRow("2", "<tasks>1,4-8:4,10-90000:1</tasks>")));
    Strings ids;
    for (const SchedulerJob& job : parsed.records) ids.push_back(job.info.jobId);
    CHECK_EQUAL(ids, {"1", "2.1", "2.4", "2.8", "2.10-90000:1"});
    CHECK_EQUAL(parsed.records[0].info.executionHosts, {"n1", "n2"});
    CHECK_EQUAL(parsed.records[0].info.jobName, "\xef\xbf\xbd<");
    CHECK(parsed.unreadable.size() == 1);
}

TEST(aFailedQstatIsNotAnEmptyOne) {
    CHECK(gridengine::parseJobs("A site's notice\n" + qstatOf("")).saysEmpty);
    for (const char* output : {"", "<?xml version='1.0'?><comunication_error/>", "<?xml version='1.0'?><job_info>"}) {
        CHECK(!gridengine::parseJobs(output).saysEmpty && !gridengine::parseJobDetails(output).saysEmpty);
        CHECK(!gridengine::parseHosts(output).saysEmpty && !gridengine::parseQueues(output).saysEmpty);
        CHECK(!gridengine::parseReservations(output).saysEmpty && !gridengine::parseQuotas(output).saysEmpty);
    }
}

TEST(qacctCodesBecomeVerdicts) {
    const auto ending = [](const std::string& text) { return gridengine::parseAccounting(text).at(0).info; };
    CHECK(!ending(qacctRecord("0", 137)).outcome && ending(qacctRecord("0", 137)).exitCode == 137);
    CHECK_EQUAL(ending(qacctRecord("0", 0)).endTime, at("2031-03-04T10:00:00Z"));
    CHECK_EQUAL(ending(qacctRecord("100 : assumedly after job", 137)).outcome, Outcome::Cancelled);
    CHECK_EQUAL(ending(qacctRecord("100 : assumedly after job", 139)).signal, 11);
    CHECK_EQUAL(ending(qacctRecord("21 : in recognizing job", 0)).outcome, Outcome::NodeFailed);
    CHECK_EQUAL(ending(qacctRecord("37", 137, "cpu 9.1s\ncategory -l h_cpu=10\n")).outcome, Outcome::TimedOut);
    const JobInfo overCpuTime = ending(qacctRecord("37", 137, "cpu 10.1s\ncategory -l h_cpu=10\n"));
    CHECK(overCpuTime.outcome == Outcome::TimedOut && contains(overCpuTime.reason, "CPU time"));
    CHECK_EQUAL(ending(qacctRecord("37", 137, "maxvmem 1.1GB\ncategory -l h_vmem=1G\n")).outcome, Outcome::OutOfMemory);
    CHECK_EQUAL(ending(qacctRecord("25", 137) + qacctRecord("0", 3)).exitCode, 3);
    CHECK(gridengine::parseAccounting(qacctRecord("25 : rescheduling", 137)).empty());
}

TEST(noOutputMakesAGridEngineParserThrowOrInventATag) {
    const Strings pieces = {"1",         "0",          "-",   ":",     ",",    "\n",        " ",
                            "\\",        "9999999999", "nan", "1e999", "\xff", "\x01",      "qname ",
                            "failed 37", "=",          "@",   "<",     "G",    "hostname ", "category -l"};
    CHECK(forAllTexts(pieces, [](const std::string& text) {
        std::vector<QueueInfo> queues(1);
        gridengine::addQueueSettings(text, queues);
        gridengine::parseCapacities(text);
        gridengine::parseAccounting(qacctRecord("37", 137, text));
        const auto jobs = gridengine::parseJobs(qstatOf(qstatRow("1", "<tasks>" + text + "</tasks>"))).records;
        const auto isOfThatJob = [](const SchedulerJob& job) { return split(job.info.jobId, ".").front() == "1"; };
        return (contains(text, "<") || !jobs.empty()) && std::ranges::all_of(jobs, isOfThatJob) &&
               gridengine::parseAccounting(text).empty() && !gridengine::parseGrant(text);
    }));
}

TEST(aGridEngineFigureThatCannotBeTrueIsUnknown) {
    CHECK(!gridengine::parseAccounting(qacctRecord("0", -1)).at(0).info.exitCode);
    const auto hosts = gridengine::parseHosts(
        "<?xml version='1.0'?><qhost><host name='n1'><hostvalue name='num_proc'>1e18</hostvalue>"
        "<hostvalue name='mem_total'>-1G</hostvalue><hostvalue name='load_short'>-1</hostvalue>"
        "<resourcevalue name='matlab' dominance='hc'>-1</resourcevalue></host></qhost>");
    const HostInfo host = gridengine::completed(hosts.records.at(0), {{"n1", {{"matlab", "2"}}}}, {}, {}, "mem_free");
    CHECK(!host.cpuCount && !host.totalMemory && !host.queueLength1M);
    CHECK_EQUAL(host.additionalResources, {{"matlab", 2, 3}});
}

}  // namespace gridgate::test
