#include "protocol/apel.h"

#include "support/check.h"
#include "support/property.h"

namespace gridgate::test {

static const AccountedSite kSite{"SITE", "gate.example.org", "", std::nullopt};

static JobUsage usageOf(const std::string& identity, const std::string& ended) {
    JobUsage usage;
    usage.identity = identity;
    usage.fqan = "/astro/sky/Role=production";
    usage.cpuCount = 1;
    usage.wallTime = Seconds(60);
    usage.endTime = parseTime(ended).value();
    usage.startTime = usage.endTime - usage.wallTime;
    return usage;
}

TEST(noNameCanEndAnApelRecordOrAddALine) {
    const size_t lines = split(apel::jobRecordOf(usageOf("x", "2031-03-04T10:00:00Z"), kSite), "\n").size();
    CHECK(forAllTexts({"%", "\n", "\r", "\xC2\x85", "\xE2\x80\xA8", "Site: X", "\\"}, [&](const std::string& name) {
        const std::string record = apel::jobRecordOf(usageOf("x" + name, "2031-03-04T10:00:00Z"), kSite);
        const auto isPlain = [](char each) { return each == '\n' || (each >= ' ' && each <= '~'); };
        return split(record, "\n").size() == lines && record.find("%%") == record.size() - 3 &&
               std::ranges::all_of(record, isPlain);
    }));
}

TEST(aSummaryIsOfTheMonthInWhichItsJobsEnded) {
    apel::Summaries summaries(kSite);
    for (const char* ended : {"2031-03-01T00:00:00Z", "2031-03-31T23:59:59Z", "2031-04-01T00:00:00Z"})
        summaries.add(usageOf("/CN=One", ended));
    const Strings records = summaries.records();
    CHECK_EQUAL(records.size(), 2U);
    for (const char* line : {"Month: 3\n", "NumberOfJobs: 2\n", "WallDuration: 120\n",
                             "VO: astro\nVOGroup: /astro/sky\nVORole: Role=production\n"})
        CHECK_CONTAINS(records[0], line);
}

}  // namespace gridgate::test
