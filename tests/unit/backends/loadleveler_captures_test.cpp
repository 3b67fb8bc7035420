#include "backends/loadleveler/cluster_parser.h"
#include "backends/loadleveler/job_parser.h"
#include "support/check.h"
#include "system/descriptor.h"

namespace gridgate::test {

using namespace loadleveler;

// Output of real installations, which belongs to other projects and is not part of this repository.
static void withCaptures(std::string_view prefix,
                         const std::function<void(const std::string&, const std::string&)>& check) {
    const std::filesystem::path folder = GRIDGATE_SOURCE_DIR "/../shared/corpus/loadleveler";
    if (!is_directory(folder)) return skip("the captures are not here");
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
        const std::string name = entry.path().stem();
        if (!name.starts_with(prefix)) continue;
        check(name.substr(prefix.size()), readFile(entry.path()));
        ++count;
    }
    CHECK(count > 0);
}

TEST(realSubmissionsGiveTheirStep) {
    withCaptures("llsubmit.", [](const std::string& name, const std::string& text) {
        const std::map<std::string, std::string> expected = {{"bu-filter", "fe1.bgl.bu.edu.61332.0"},
                                                             {"diet", "meso-d.16247.0"},
                                                             {"lrz-filter.stdout", "mgmt.12309.0"},
                                                             {"lrz-filter.stderr", ""}};
        CHECK_EQUAL(parseSubmission(text).value_or(""), expected.at(name));
    });
}

TEST(realRawListingsGiveOneRunningStep) {
    withCaptures("llq-r.", [](const std::string& name, const std::string& text) {
        const Parsed<Step> parsed = parseSteps(text, {"%st", "%dd", "%cc", "%jt", "%c", "%Xs"}, Zone("Asia/Seoul"));
        const JobInfo& info = parsed.records.at(0).job.info;
        CHECK(parsed.records.size() == 1 && info.jobStatus == JobStatus::Running && info.queueName == "normal");
        CHECK_EQUAL(info.startTime, at(name == "kisti" ? "2014-03-25T04:47:00Z" : "2013-06-19T00:51:00Z"));
    });
    withCaptures("llq-empty.", [](const std::string&, const std::string& text) {
        CHECK(parseSteps(text, {"%id"}, Zone("UTC")).saysEmpty && parseLongSteps(text, Zone("UTC")).saysEmpty);
    });
}

TEST(realLongListingsGiveEveryStepWithItsHosts) {
    withCaptures("llq-l.", [](const std::string& name, const std::string& text) {
        const std::vector<Step> steps = parseLongSteps(text, Zone("UTC")).records;
        CHECK_EQUAL(steps.size(), split(text, "Job Step Id:").size() - 1);
        for (const Step& step : steps) {
            const JobInfo& info = step.job.info;
            CHECK(info.submissionTime && step.job.wallTime && !info.ownerName.empty() && !info.queueName.empty());
            CHECK_EQUAL(info.jobStatus, info.executionHosts.empty() ? JobStatus::Pending : JobStatus::Running);
        }
        const Step& first = steps.at(0);
        if (name == "diet") {
            CHECK(first.parallel && first.job.wallTime == Seconds(60) &&
                  first.job.info.executionHosts == Strings{"meso-2", "meso-d"});
            CHECK_EQUAL(first.job.info.startTime, at("2007-07-24T10:19:38Z"));
        }
        if (name == "cma-serial-running") {
            CHECK(!first.parallel && first.job.wallTime == Seconds(8'640'010) &&
                  first.job.info.executionHosts == Strings{"cma18n06"});
        }
        if (name == "cma-parallel-running")
            CHECK_EQUAL(first.job.info.executionHosts.size(), split(text, "::\n").size() - 1);
    });
}

TEST(realClassesGiveTheirLimits) {
    withCaptures("llclass-l.cma-", [](const std::string& name, const std::string& text) {
        const QueueInfo queue = parseClasses(text, {}).records.at(0);
        CHECK(queue.queueName == name && queue.isDefault == false && queue.additionalInfo.at(0).name == "Free_slots");
        CHECK_EQUAL(queue.maxJobs, name == "serial_op" ? 128 : 2560);
        CHECK(name == "minijob" ? queue.accessLists.empty() : isAmong("userx01", queue.accessLists.at(0).allowedUsers));
        CHECK_EQUAL(queue.walltime, Seconds(name == "minijob" ? 3610 : 8'640'010));
    });
}

}  // namespace gridgate::test
