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
