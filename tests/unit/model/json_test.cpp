#include "model/json.h"

#include "support/check.h"
#include "support/property.h"

namespace gridgate::test {

TEST(theQuickTextOfARecordIsThatOfItsTree) {
    CHECK(forAllTexts({"\"", "\\", "\n", "\x01", "\x7f", "\xff", "é", "{", "[", "a"}, [](const std::string& text) {
        JobInfo job;
        job.jobName = text;
        job.executionHosts = {text, text};
        job.labels = {{"name", text}};
        job.exitCode = -std::ssize(text);
        job.isDeleting = text.empty();
        job.submissionTime = Time(Seconds(text.size()));
        job.cpuTime = Seconds(1);
        return jsonTextOf(job) == toJson(job).dump();
    }));
}

}  // namespace gridgate::test
