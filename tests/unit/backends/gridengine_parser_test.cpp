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
        {"z f", Phase::Ended},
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

// Open Cluster Scheduler gives a kill at a limit the code of any other, and does not print what the job asked for.
TEST(openClusterSchedulersKillIsJudgedByTheJobsOwnLimits) {
    const auto killed = [](const std::string& more) {
        return gridengine::parseAccounting(
                   qacctRecord("100 : assumedly after job", 137, more),
                   [](auto&, auto&) {
                       return JobLimits{.wallTime = Seconds(60), .cpuTime = Seconds(20), .memory = Bytes{kGiB}};
                   })
            .at(0)
            .info;
    };
    CHECK(killed("ru_wallclock 61\n").outcome == Outcome::TimedOut);
    CHECK_CONTAINS(killed("ru_wallclock 61\n").reason, "wall time limit");
    CHECK_CONTAINS(killed("ru_wallclock 30\ncpu 20.4\n").reason, "CPU time limit");
    CHECK_EQUAL(killed("ru_wallclock 30\nmaxvmem 1.2G\n").outcome, Outcome::OutOfMemory);
    CHECK_EQUAL(killed("ru_wallclock 30\n").outcome, Outcome::Cancelled);
    CHECK_EQUAL(killed("ru_wallclock 30\ndeleted_by execd@n1\n").outcome, Outcome::TimedOut);
    CHECK_EQUAL(killed("ru_wallclock 60\ndeleted_by ann@login\n").outcome, Outcome::Cancelled);
}

TEST(altairsRecordsNameTheirLimitAndHaveTheirOwnTimes) {
    const auto ending = [](std::string_view failed) {
        return gridengine::parseAccounting(qacctRecord(failed, 137, "start_time 03/04/2031 09:55:36.043\n")).at(0).info;
    };
    CHECK_EQUAL(ending("44 : execd enforced h_rt limit").outcome, Outcome::TimedOut);
    CHECK_CONTAINS(ending("45 : execd enforced h_cpu limit").reason, "CPU time limit");
    CHECK_EQUAL(ending("46: execd enforced h_vmem limit").outcome, Outcome::OutOfMemory);
    CHECK_EQUAL(ending("0").startTime, at("2031-03-04T09:55:36Z"));
}

TEST(openClusterSchedulersRequestsAndReservedSlotsAreRead) {
    const auto details = gridengine::parseJobDetails(
        "<?xml version='1.0'?><detailed_job_info><djob_info><element><JB_job_number>7</JB_job_number>"
        "<JB_request_set_list><ulong_sublist><JRS_scope>0</JRS_scope><JRS_hard_resource_list><element>"
        "<CE_name>h_rt</CE_name><CE_stringval>90</CE_stringval></element></JRS_hard_resource_list>"
        "<JRS_hard_queue_list><element><QR_name>long.q</QR_name></element></JRS_hard_queue_list>"
        "</ulong_sublist></JB_request_set_list></element></djob_info></detailed_job_info>");
    CHECK(details.records.at(0).queue == "long.q" && details.records.at(0).wallTime == Seconds(90));

    const auto reservations = gridengine::parseReservations(
        "<?xml version='1.0'?><qrstat><ar_summary><id>3</id><state>w</state><start_time>2031-03-04T10:00:00.000"
        "</start_time><end_time>2031-03-04T11:00:00.000</end_time><exec_queue_list><exec_queue><queue_instance>q@n1"
        "</queue_instance><slots>2</slots></exec_queue></exec_queue_list></ar_summary></qrstat>");
    CHECK_EQUAL(reservations.records.at(0).info.resources, {{"n1", 2}});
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
    const HostInfo host = gridengine::completed(hosts.records.at(0), {{"n1", {{"matlab", "2"}}}}, {}, {}, {});
    CHECK(!host.cpuCount && !host.totalMemory && !host.queueLength1M);
    CHECK_EQUAL(host.additionalResources, {{"matlab", 2, 3}});
}

static gridengine::Host qhostWithValues(const gridengine::Object& values, std::string_view dominance) {
    std::string text = "<?xml version='1.0'?><qhost><host name='n1'>";
    for (const auto& [name, value] : values)
        text += fmt::format("<resourcevalue name='{}' dominance='{}'>{}</resourcevalue>", name, dominance, value);
    return gridengine::parseHosts(text + "</host></qhost>").records.at(0);
}

TEST(aGridEngineHostsFeaturesAreTheTrueBooleansThatAJobMayRequest) {
    const std::string qconf =
        "hostname n1\ncomplex_values bigmem=1\n"
        "#name shortcut type relop requestable consumable default urgency\n#-----\n"
        "bigmem big BOOL == YES NO 0 0\nexclusive excl BOOL EXCL YES YES 0 1000\nhostname h HOST == YES NO NONE 0\n"
        "ib ib BOOL == FORCED NO 0 0\nold old BOOL == YES NO 0 0\nrack rack INT == YES NO 0 0\n"
        "rerun re BOOL == NO NO 0 0\n";
    gridengine::Object values = {{"old", "0.000000"}};
    for (const char* name : {"bigmem", "exclusive", "ib", "rack", "rerun"}) values[name] = "1.000000";
    CHECK_EQUAL(featuresOf(qhostWithValues(values, "hf"), gridengine::parseBooleans(qconf)), {"bigmem", "ib"});
    CHECK_EQUAL(gridengine::parseCapacities(qconf).size(), 1);
}

TEST(aGridEngineHostsGpusAreAConsumableOfItsOwn) {
    const auto gpusWith = [](const std::string& owner, const std::string& capacity) {
        return completed(qhostWithValues({{"gpu", "1.000000"}}, "hc"), {{owner, {{"gpu", capacity}}}}, {}, {}, {}).gpus;
    };
    CHECK_EQUAL(gpusWith("n1", "4"), {{"", 4, 3}});
    CHECK_EQUAL(gpusWith("n1", "2(gpu0 gpu1)"), {{"", 2, 1}});
    CHECK(gpusWith("global", "4").empty());

    const gridengine::Host named = qhostWithValues({{"cuda", "1.000000"}, {"gpu_type", "a100"}}, "hc");
    GridEngineSettings settings;
    settings.gpuResource = "cuda";
    CHECK_EQUAL(completed(named, {{"n1", {{"cuda", "2"}}}}, {}, {}, settings).gpus, {{"a100", 2, 1}});
}

}  // namespace gridgate::test
