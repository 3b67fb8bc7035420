#include "backends/reservation_windows.h"

#include "support/check.h"

namespace gridgate::test {

static Time today(std::string_view clock) {
    return at(fmt::format("2031-03-04T{}Z", clock));
}

// As "start-end" for a scheduler that counts in minutes, at 10:00:20.
static std::string attempts(const TimeWindow& window, const std::set<Time>& ends = {}) {
    Strings spans;
    for (const Interval& each : windowsToTry(window, {{}, Seconds(60), Seconds(65)}, today("10:00:20"), ends)) {
        spans.push_back(join({formatTime(each.start).substr(11, 5), formatTime(each.end).substr(11, 5)}, "-"));
    }
    return join(spans, " ");
}

TEST(aFixedWindowIsCoveredWhole) {
    CHECK_EQUAL(attempts({.start = today("11:00:30"), .duration = Seconds(600)}), "11:00-11:11");
    CHECK_EQUAL(attempts({today("11:00:30"), today("11:10:30"), Seconds(600)}, {today("11:00:40")}), "11:00-11:11");
    CHECK_EQUAL(attempts({.end = today("11:10:01")}), "10:02-11:11");
}

TEST(aStartIsNeverRoundedIntoThePast) {
    CHECK_EQUAL(attempts({.start = today("10:00:40"), .duration = Seconds(600)}), "10:01-10:11");
    CHECK_FAILS(attempts({.start = today("09:50:00"), .duration = Seconds(6000)}), Invalid,
                "StartTime 2031-03-04T09:50:00Z is in the past");
    CHECK_FAILS(attempts({today("09:00:00"), today("10:00:00"), Seconds(60)}), Invalid, "EndTime");
    CHECK_FAILS(attempts({today("09:00:00"), today("10:05:00"), Seconds(600)}), Invalid, "too little time");
}

TEST(aSearchTriesTheStartAndThenKnownEnds) {
    const std::set<Time> ends = {today("09:00:00"), today("11:20:10"), today("11:50:00"), today("11:50:01")};
    CHECK_EQUAL(attempts({today("11:00:00"), today("12:00:00"), Seconds(600)}, ends),
                "11:00-11:10 11:21-11:31 11:50-12:00");
    CHECK_EQUAL(attempts({.duration = Seconds(600)}, {today("10:30:00")}), "10:02-10:12 10:30-10:40");
}

TEST(aSearchIsBounded) {
    std::set<Time> ends;
    for (int hour = 0; hour < 100; ++hour) ends.insert(today("11:00:00") + std::chrono::hours(hour));
    CHECK_EQUAL(words(attempts({.duration = Seconds(600)}, ends)).size(), kMostWindowsTried);
}

}  // namespace gridgate::test
