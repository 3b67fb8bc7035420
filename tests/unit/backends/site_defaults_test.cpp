// The settings that fit a job to a site's rules, on each scheduler.
#include "backends/translation.h"
#include "support/documents.h"
#include "support/scripted_scheduler.h"

namespace gridgate::test {

static std::string scriptOf(const JobRequest& request, const Settings& settings) {
    return previewJob(request, {"ann", "/home/ann", {"users"}}, nullptr, settings, *makeTranslator(settings));
}

// The id that is read from this answer to a submission. Empty if the outcome is in doubt.
static std::string idAnswered(const std::string& backend, const std::string& answer) {
    ScriptedScheduler site(backend);
    site.answers = {ScriptedScheduler::prints(answer)};
    const Result<std::string> id = site.backend->submit({{"ab12", {"ann", "/home/ann", {}}}, "", ""});
    CHECK(id.done() || id.verdict == Verdict::Unknown);
    return id.value;
}

TEST(aJobsOwnValueComesBeforeItsQueuesAndThatBeforeTheSites) {
    for (const char* backend : {"slurm", "pbs", "lsf", "gridengine", "loadleveler", "htcondor"}) {
        Settings settings;
        settings.backend = backend;
        settings.defaults.project = "of_the_site";
        JobRequest request = jobOf(application());
        request.queue = "batch";
        const auto hasOnly = [&](std::string_view project) {
            const std::string script = scriptOf(request, settings);
            return contains(script, project) && split(script, "of_the_").size() == 2;
        };
        CPPUNIT_ASSERT_MESSAGE(backend, hasOnly("of_the_site"));
        settings.queueDefaults["batch"].project = "of_the_queue";
        CPPUNIT_ASSERT_MESSAGE(backend, hasOnly("of_the_queue"));
        request.project = "of_the_job";
        CPPUNIT_ASSERT_MESSAGE(backend, hasOnly("of_the_job"));
    }
}

TEST(aDefaultOptionGivesWayToTheJobsOwn) {
    const std::array<std::string, 3> options[] = {
        {"slurm", "--mail-user=site", "--mail-user=own"},
        {"pbs", "-l software=site", "-l software=own"},
        {"lsf", "-app site", "-app own"},
        {"gridengine", "-l software=site", "-l software=own"},
        {"loadleveler", "notify_user = site", "notify_user = own"},
        {"htcondor", "concurrency_limits = site", "concurrency_limits = own"}};
    for (const auto& [backend, usual, own] : options) {
        Settings settings;
        settings.backend = backend;
        settings.allowNativeSpecification = true;
        settings.defaults.options = {usual};
        JobRequest request = jobOf(application());
        CHECK_CONTAINS(scriptOf(request, settings), usual);
        request.nativeSpecification = own;
        CHECK_CONTAINS(scriptOf(request, settings), own);
        CPPUNIT_ASSERT_MESSAGE(backend, !contains(scriptOf(request, settings), usual));
    }
}

TEST(theDefaultMemoryIsForEachCpuOfAJobThatNamesNone) {
    const std::pair<const char*, const char*> expected[] = {{"slurm", "--mem=200M"},
                                                            {"pbs", "mem=200mb"},
                                                            {"lsf", "mem=200"},
                                                            {"gridengine", "mem_free=100M"},
                                                            {"htcondor", "request_memory = 200"}};
    for (const auto& [backend, text] : expected) {
        Settings settings;
        settings.backend = backend;
        settings.defaults.memoryPerCpu = Bytes{100 * kMiB};
        const std::string cpus = "<TotalCPUCount>2</TotalCPUCount><TotalResourceCount>1</TotalResourceCount>";
        CHECK_CONTAINS(scriptOf(jobNeeding(cpus), settings), text);
        CHECK(!contains(scriptOf(jobNeeding(cpus + "<TotalPhysicalMemory>8388608</TotalPhysicalMemory>"), settings),
                        text));
    }
}

TEST(aQueuesOptionsComeBeforeTheSitesProjectMemoryAndTime) {
    Settings settings;
    settings.backend = "slurm";
    settings.defaults = {
        .project = "all", .qos = "", .memoryPerCpu = Bytes{kGiB}, .wallTime = Seconds(3600), .options = {}};
    settings.queueDefaults["gpu"].options = {"--mem=64G", "--account=gpu --time=600"};
    JobRequest request = jobOf(application());
    request.queue = "gpu";
    const std::string script = scriptOf(request, settings);
    for (const char* option : {"--mem=64G", "--account=gpu", "--time=600"}) CHECK_CONTAINS(script, option);
    for (const char* name : {"--mem", "--account", "--time"}) CHECK_EQUAL(split(script, name).size(), 2);
}

// A category's options and the site's defaults, and what must and must not be in the script.
TEST(aCategoryComesBeforeEachKindOfDefault) {
    const std::array<std::string, 5> rows[] = {
        {"slurm", "--time=600", "", "--time=600", "--time=60\n"},
        {"pbs", "-l walltime=10:00:00", "", "walltime=10:00:00", "01:00:00"},
        {"lsf", "-W 600", "", "-W 600", "1:00"},
        {"gridengine", "-l h_rt=36000", "", "h_rt=36000", "h_rt=3600\n"},
        {"loadleveler", "wall_clock_limit = 10:00:00", "", "= 10:00:00", "01:00:00"},
        {"slurm", "--cpus-per-task=4", "", "--mem-per-cpu=100M", "--mem="},
        {"lsf", "-n 8", "", "rusage[mem=100MB/task]", "#BSUB -M"},
        {"gridengine", "-pe smp 8", "", "mem_free=100M", "-pe smp 1"},
        {"gridengine", "-v A=own", "-v A=site", "A=site\n#$ -v A=own", "A=own\n#$ -v A=site"},
        {"lsf", "-R span[ptile=2]", "-R \"span[hosts=1] rusage[mem=9:tmp=5]\"", "\"rusage[tmp=5]\"", "hosts=1"},
        {"lsf", "-q \"a b\"", "", "-q \"a b\"", "a,b"}};
    for (const auto& [backend, own, usual, present, absent] : rows) {
        Settings settings;
        settings.backend = backend;
        settings.jobCategories["own"] = {own};
        settings.defaults.wallTime = Seconds(3600);
        settings.defaults.memoryPerCpu = Bytes{100 * kMiB};
        if (!usual.empty()) settings.defaults.options = {usual};
        JobRequest request = jobOf(application());
        request.category = "own";
        CHECK_CONTAINS(scriptOf(request, settings), present);
        CPPUNIT_ASSERT_MESSAGE(own, !contains(scriptOf(request, settings), absent));
    }
}

TEST(aDefaultOptionNeitherChangesWhatAJobCountsNorChoosesItsQueue) {
    Settings settings;
    settings.backend = "slurm";
    settings.defaults.options = {"--cpus-per-task=2 --exclusive"};
    const std::string script = scriptOf(
        jobNeeding("<TotalCPUCount>4</TotalCPUCount><ExclusiveExecution>false</ExclusiveExecution>"), settings);
    CHECK(!contains(script, "--cpus-per-task") && !contains(script, "--exclusive"));
    settings.defaultQueue = "batch";
    settings.defaults.options = {"--partition=short"};
    CHECK_FAILS(scriptOf(jobOf(application()), settings), Unsupported, "default_queue");
}

TEST(aDefaultQosIsRefusedWhereTheSchedulerHasNone) {
    Settings settings;
    settings.backend = "pbs";
    settings.defaults.qos = "high";
    CHECK_FAILS(scriptOf(jobOf(application()), settings), Unsupported, "default_qos");
    settings.backend = "lsf";
    CHECK_CONTAINS(scriptOf(jobOf(application()), settings), "-sla high");
}

TEST(anIdIsReadFromAWrappersAnswerOnlyWhereItIsPlain) {
    CHECK_EQUAL(idAnswered("slurm", "Submitted batch job 41 on cluster a\n"), "41");
    CHECK_EQUAL(idAnswered("slurm", "500 hours are left.\nYour job id is \x1B[1m41\x1B[0m.\n"), "41");
    CHECK_EQUAL(idAnswered("gridengine", "Your job 41 (\"x\") has been submitted\n"), "41");
    CHECK_EQUAL(idAnswered("htcondor", "Submitting job(s).\n1 job(s) submitted to cluster 41.\n"), "41.0");
    CHECK_EQUAL(idAnswered("pbs", "Submitted as job 41.server, thank you\n"), "41.server");
    CHECK_EQUAL(idAnswered("lsf", "Accepted: JOBID=41\n"), "41");
    CHECK_EQUAL(idAnswered("loadleveler", "Submitted job: node1.41\n"), "node1.41.0");
    CHECK_EQUAL(idAnswered("slurm", "Job 41 waits for job 40\n"), "");
    CHECK_EQUAL(idAnswered("slurm", "You have 500 hours left\n"), "");
}

}  // namespace gridgate::test
