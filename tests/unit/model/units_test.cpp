#include "model/zone.h"
#include "support/check.h"
#include "support/property.h"

namespace gridgate::test {

TEST(sizesCountIn1024sUnlessTheUnitIsDecimal) {
    CHECK_EQUAL(parseSize("8GiB"), Bytes{8 * kGiB});
    CHECK_EQUAL(parseSize(" 1.5 g"), Bytes{1536 * kMiB});
    CHECK_EQUAL(parseSize("2MB"), Bytes{2'000'000});
    CHECK_EQUAL(parseSize("512"), Bytes{512});
    for (const char* bad : {"", "GiB", "-1G", "1X", "1 GiBs", "1.2.3M", "99999999P"}) CHECK(!parseSize(bad));
    CHECK_EQUAL(readable(Bytes{1536 * kMiB}), "1.5 GiB");
}

TEST(durationsSurviveBeingWrittenAndRead) {
    CHECK(forAllNumbers(0, kLongestDuration.count(), [](int64_t count) {
        return parseDuration(readable(Seconds(count))) == Seconds(count) &&
               parseXsdDuration(fmt::format("PT{}S", count)) == Seconds(count);
    }));
    CHECK_EQUAL(hoursMinutesSeconds(Seconds(2 * 86400 + 61)), "48:01:01");
}

TEST(durationsOfUnclearLengthAreRefused) {
    CHECK_EQUAL(parseXsdDuration("P0Y0M1DT1H0M0.5S"), Seconds(90'001));
    for (const char* bad : {"P", "PT", "P1M", "P1Y", "-PT1S", "PT1", "PT1S1H", "P1DT", "10m", "P99999999D"})
        CHECK(!parseXsdDuration(bad));
    for (const char* bad : {"", "10", "1w", "1m1h", "-1s"}) CHECK(!parseDuration(bad));
}

TEST(timesSurviveBeingWrittenAndRead) {
    CHECK(forAllNumbers(0, 250'000'000'000, [](int64_t count) {
        return parseTime(formatTime(Time(Seconds(count)))) == Time(Seconds(count));
    }));
}

TEST(timesNeedAZoneAndFieldsThatExist) {
    CHECK_EQUAL(parseTime("2031-03-04T11:30:00.250+01:30"), at("2031-03-04T10:00:00Z"));
    CHECK_EQUAL(parseTime("2031-03-04T09:30:00-00:30"), at("2031-03-04T10:00:00Z"));
    for (const char* bad :
         {"2031-03-04T10:00:00", "2031-02-30T10:00:00Z", "2031-03-04T25:00:00Z", "2031-03-04T10:61:00Z",
          "2031-03-04T10:00:00Zx", "2031-03-04T10:00:00+15:00", "2031-03-04", ""}) {
        CHECK(!parseTime(bad));
    }
}

TEST(aZoneUsesTheOffsetOfTheDayInQuestion) {
    const Zone warsaw("Europe/Warsaw");
    CHECK_EQUAL(warsaw.format("%F %R", at("2031-01-10T10:00:00Z")), "2031-01-10 11:00");
    CHECK_EQUAL(warsaw.parse("%F %R", "2031-07-10  12:00"), at("2031-07-10T10:00:00Z"));
    CHECK(warsaw.isAmbiguous(at("2031-10-26T01:30:00Z")) && !warsaw.isAmbiguous(at("2031-10-26T02:00:00Z")));
    CHECK_FAILS(Zone("Europe/Nowhere"), Invalid, "Europe/Nowhere");
}

TEST(theVariableTzNamesTheZoneUnlessTheSettingDoes) {
    ::setenv("TZ", ":Asia/Tokyo", 1);
    CHECK(Zone().name() == "Asia/Tokyo" && Zone("Europe/Warsaw").name() == "Europe/Warsaw");
    CHECK(!Zone::whyVariableIsUnused());
    ::setenv("TZ", "XYZ-9", 1);
    CHECK_CONTAINS(Zone::whyVariableIsUnused().value(), "set timezone");
    ::unsetenv("TZ");
}

TEST(anXsdDurationsDaysAndHoursTogetherAreWithinTheLongest) {
    CHECK_EQUAL(parseXsdDuration("P36000DT24H"), Seconds(std::chrono::days(36001)));
    CHECK(!parseXsdDuration("P36000DT800000H"));
}

TEST(aTimeIsReadOnlyIfItCanBeWrittenAndReadBack) {
    for (const char* edge : {"0000-01-01T00:00:00Z", "9999-12-31T23:59:59Z"}) CHECK_EQUAL(formatTime(at(edge)), edge);
    CHECK(!parseTime("9999-12-31T23:30:00-01:30") && !parseTime("0000-01-01T00:30:00+01:30"));
    CHECK(!Zone("America/New_York").parse("%F %T", "9999-12-31 23:30:00"));
}

TEST(aTimeThatBreaksOffOrHasABadFieldIsRefused) {
    for (const char* bad : {"2031-03-04T10:9223372036854775807:00Z", "2031-03-04T10:00Z", "2031-03-04T10:00:60Z",
                            "2031-03-04T10:00:00+", "2031-03-04T10:00:00+01:60", "2031-03-04T 10:00:00Z"}) {
        CHECK(!parseTime(bad));
    }
    for (const char* bad :
         {"", "2031-03-04T10:00:00", "2031-03-04 10:", "2031-02-30 10:00:00", "2031-03-04 10:00:00 x"})
        CHECK(!Zone("UTC").parse("%F %T", bad));
}

}  // namespace gridgate::test
