#include "backends/lsf/host_parser.h"
#include "backends/lsf/job_parser.h"
#include "backends/lsf/queue_parser.h"
#include "backends/lsf/reservation_parser.h"
#include "support/check.h"
#include "support/property.h"

namespace gridgate::lsf {

using test::at;

static Calendar inUtc(Time now = at("2031-03-04T10:00:00Z")) {
    static const Zone zone("UTC");
    return {zone, now};
}

// Each record is its members, parted by |.
static std::string bjobsListing(const Strings& records) {
    Strings parts;
    for (const std::string& record : records) {
        const std::vector<std::string_view> members = split(record, "|");
        parts.push_back("    {\n      " + join({members.begin(), members.end()}, ",\n      ") + "\n    }");
    }
    return "{\n  \"COMMAND\":\"bjobs\",\n  \"RECORDS\":[\n" + join(parts, ",\n") + "\n  ]\n}\n";
}

static SchedulerJob jobInState(std::string_view state, std::string_view exitReason = "") {
    const std::string record = fmt::format(R"("JOBID":"7"|"STAT":"{}"|"EXIT_REASON":"{}")", state, exitReason);
    return parseJobs(bjobsListing({record}), inUtc()).records.at(0);
}

TEST(everyStateOfAJobHasItsStatusAndOnlyTwoAreFinal) {
    const std::map<JobStatus, std::string> states = {{JobStatus::Pending, "PEND PSUSP WAIT PROV"},
                                                     {JobStatus::Running, "RUN"},
                                                     {JobStatus::Suspended, "USUSP SSUSP"},
                                                     {JobStatus::Done, "DONE EXIT"},
                                                     {JobStatus::Unknown, "UNKWN ZOMBI NOVEL"}};
    for (const auto& [status, names] : states) {
        for (const std::string& name : words(names)) {
            const SchedulerJob job = jobInState(name);
            CHECK_EQUAL(job.info.jobStatus, status);
            CHECK_EQUAL(job.phase == Phase::Ended, status == JobStatus::Done);
            CHECK_EQUAL(job.info.outcome.has_value(), status == JobStatus::Done);
        }
    }
    CHECK(jobInState("PSUSP").phase == Phase::Held);
}

TEST(anExitReasonIsAVerdictOnlyIfLsfActed) {
    CHECK_EQUAL(jobInState("EXIT", "TERM_MEMLIMIT: too big").info.outcome, Outcome::OutOfMemory);
    CHECK_EQUAL(jobInState("EXIT", "TERM_FORCE_ADMIN: killed").info.outcome, Outcome::Cancelled);
    CHECK_EQUAL(jobInState("EXIT", "TERM_NOVEL: why").info.reason, "TERM_NOVEL: why");
    CHECK_EQUAL(jobInState("EXIT", "TERM_EXTERNAL_SIGNAL: not LSF").info.reason, "");
    CHECK(jobInState("EXIT", "TERM_REQUEUE_OWNER: again").phase == Phase::Queued);
    CHECK(jobInState("EXIT", "TERM_RC_RECLAIM: killed and requeued").phase == Phase::Queued);
    CHECK_EQUAL(jobInState("EXIT", "TERM_RC: its host was reclaimed").info.outcome, Outcome::NodeFailed);
}

TEST(oneJobsOddTextSpoilsNoOther) {
    const Parsed<SchedulerJob> parsed =
        parseJobs(bjobsListing({R"("JOBID":"1"|"STAT":"RUN"|"JOB_NAME":"a "quote" \q")"
                                "\xff",
                                R"("JOBID":"2"|"ERROR":"Job <2> is not found")",
                                R"("JOBID":"3"|"JOBINDEX":"4"|"STAT":"RUN"|"EXEC_HOST":"2*a:b:a")"}),
                  inUtc());
    CHECK(parsed.records.size() == 2 && parsed.unreadable.size() == 1);
    CHECK(parsed.records[1].info.jobId == "3[4]" && parsed.records[1].info.executionHosts == Strings{"a", "b"});
}

TEST(anyNameSurvivesTheListing) {
    CHECK(test::forAllTexts(test::awkwardPieces(), [](const std::string& text) {
        const std::string name = "<" + text + ">";
        const Backend::Jobs jobs =
            parseJobs(bjobsListing({R"("JOBID":"1"|"STAT":"RUN"|"JOB_NAME":)" + nlohmann::json(name).dump()}), inUtc())
                .records;
        return jobs.size() == 1 && jobs[0].info.jobName == name;
    }));
}

TEST(aListingThatWasCutShortIsNoListing) {
    const std::string whole = bjobsListing({R"("JOBID":"1"|"STAT":"RUN")", R"("JOBID":"2"|"STAT":"RUN")"});
    for (size_t size = 0; size <= whole.rfind(']'); ++size) {
        const Parsed<SchedulerJob> parsed = parseJobs(whole.substr(0, size), inUtc());
        CHECK(parsed.records.empty() && !parsed.saysEmpty);
    }
    CHECK(parseJobs(bjobsListing({}), inUtc()).saysEmpty);
}

TEST(aJobThatRunsAgainIsListedOnceAndAlive) {
    const Backend::Jobs jobs = parseJobs(bjobsListing({R"("JOBID":"1"|"STAT":"ZOMBI")", R"("JOBID":"1"|"STAT":"RUN")",
                                                       R"("JOBID":"1"|"STAT":"EXIT")"}),
                                         inUtc())
                                   .records;
    CHECK(jobs.size() == 1 && jobs[0].phase == Phase::Running);
}

TEST(noIdStandsForAllJobs) {
    for (const char* text : {"0", "00", "-1", "+1", " 1", "", "1[0]", "1[", "1[2]3", "-u"}) CHECK(!isJobId(text));
}

TEST(datesWithoutAYearAreRightAcrossNewYear) {
    const Calendar january = inUtc(at("2032-01-01T00:10:00Z"));
    CHECK_EQUAL(january.past("Dec 31 23:50"), at("2031-12-31T23:50:00Z"));
    CHECK_EQUAL(january.past("Feb 29 12:00"), at("2028-02-29T12:00:00Z"));
    CHECK_EQUAL(january.past("Aug  4 12:28:51 2014"), at("2014-08-04T12:28:51Z"));
    CHECK_EQUAL(january.expected("Dec 31 23:55 E", std::nullopt), at("2031-12-31T23:55:00Z"));
    const Calendar december = inUtc(at("2031-12-31T23:59:00Z"));
    CHECK_EQUAL(december.past("Jan  1 00:01"), at("2032-01-01T00:01:00Z"));  // LSF's clock is ahead
    CHECK_EQUAL(december.expected("Jan  2 08:00 L", december.now), at("2032-01-02T08:00:00Z"));
    CHECK(!december.past("Feb 30 10:00") && !december.past("-"));
}

TEST(anyDateWithinMonthsOfNowGetsItsYear) {
    constexpr int64_t kMinutesInADay = 1440;
    CHECK(test::forAllNumbers(0, 3000 * kMinutesInADay, [](int64_t number) {
        const Calendar calendar = inUtc(at("2027-01-01T00:00:00Z") + std::chrono::minutes(number));
        const std::chrono::minutes away(number * 7919 % (360 * kMinutesInADay));
        const auto printed = [&](Time time) { return calendar.zone.format("%b %e %R", time); };
        return calendar.past(printed(calendar.now - away)) == calendar.now - away &&
               calendar.expected(printed(calendar.now + away), calendar.now) == calendar.now + away;
    }));
}

TEST(aSizeNeedsItsUnit) {
    CHECK(sizeIn("*86M") == Bytes{86 * kMiB} && sizeIn("1.5 Tbytes") == Bytes{1536 * kGiB} && sizeIn("0") == Bytes{});
    CHECK(sizeIn("2GB") == Bytes{2 * kGiB} && !sizeIn("100") && !sizeIn("-") && !sizeIn("5 min"));
}

TEST(memoryThatIsShortInAnyCaseIsNotBlamedOnReservations) {
    const auto reasonWith = [](const std::string& free) {
        std::vector<HostInfo> hosts = parseHosts("HOST_NAME STATUS NJOBS\na closed_Busy 1").records;
        addLoads(hostTable("HOST_NAME status mem\na ok " + free), hosts);
        addSchedulingLoads(
            parseSchedulingLoads("HOST a\nut mem\nTotal 1% *0M\nReserved 0% 2G\nut mem\nloadSched - *100M").records,
            hosts);
        return hosts.at(0).reason;
    };
    CHECK_CONTAINS(reasonWith("1G"), "reservations took its memory");
    CHECK_EQUAL(reasonWith("60M"), "mem is 0M, past its loadSched threshold of 100M");
}

TEST(aQueuesDefaultRunLimitIsNotItsMost) {
    const QueueInfo queue = parseQueues(
                                "QUEUE: q\nDEFAULT LIMITS:\n RUNLIMIT\n 10.0 min\n\nMAXIMUM LIMITS:\n"
                                " CPULIMIT RUNLIMIT\n 5.0 min of 64core 90.0 min of 64core\n")
                                .records.at(0);
    CHECK_EQUAL(queue.walltime, Seconds(5400));
}

TEST(reservationsOfEachKindGetTheirWindow) {
    const Parsed<SchedulerReservation> parsed = parseReservations(
        "RSVID TYPE USER NCPUS RSV_HOSTS TIME_WINDOW\n"
        "gg_abc user ann 0 / 3 a:0 / 2 12/31/23/0-1/1/1/30\n"
        "            bob       b:0 / 1\n"
        "what is this\n"
        "staff#0 group staff -/8 c:-/8 22:0-2:0 *\n"
        "system#1 sys system 8 c:0/8 5:18:0-5:20:0 *\n"
        "staff#1 group staff -/8 c:-/8 8-22 *\n",
        inUtc(at("2032-01-01T00:10:00Z")));
    const auto windowOf = [&](size_t i) {
        const ReservationInfo& info = parsed.records.at(i).info;
        return formatTime(info.startTime.value()) + " " + formatTime(info.endTime.value());
    };
    CHECK_EQUAL(windowOf(0), "2031-12-31T23:00:00Z 2032-01-01T01:30:00Z");
    CHECK_EQUAL(windowOf(1), "2031-12-31T22:00:00Z 2032-01-01T02:00:00Z");
    CHECK_EQUAL(windowOf(2), "2032-01-02T18:00:00Z 2032-01-02T20:00:00Z");
    CHECK_EQUAL(windowOf(3), "2032-01-01T08:00:00Z 2032-01-01T22:00:00Z");
    const SchedulerReservation& own = parsed.records[0];
    CHECK(own.tag == "abc" && own.info.totalSlots() == 3 && own.info.users == Strings{"ann", "bob"});
    CHECK(parsed.records[1].info.groups == Strings{"staff"} && parsed.unreadable == Strings{"what is this"});
    CHECK(parseReservations("No reservation found", inUtc()).saysEmpty && !parseReservations("?", inUtc()).saysEmpty);
    CHECK_EQUAL(parseNewReservation("Reservation \"ann#0\" is created"), "ann#0");
}

TEST(anLsfHostHasItsBooleanResourcesAndItsGpus) {
    std::vector<HostInfo> hosts(1);
    hosts[0].hostName = "a";
    addSizes(hostTable("HOST_NAME server RESOURCES\na Yes (mg !bigmem cs mg)\n"), {}, hosts);
    addLoads(hostTable("HOST_NAME status ngpus ngpus_shared\na ok 4.0 3.0\n"), hosts);
    CHECK_EQUAL(hosts[0].features, {"bigmem", "cs", "mg"});
    CHECK_EQUAL(hosts[0].gpus, {{"", 4}});
}

TEST(anLsfQueuesUsersCountOnlyWhereNoGroupCouldAdmitOthers) {
    using Lists = std::vector<AccessList>;
    const auto listsOf = [](const std::string& users) {
        return parseQueues("QUEUE: q\nUSERS: " + users + "\n").records.at(0).accessLists;
    };
    CHECK(listsOf("ann bob ") == Lists{{.allowedUsers = {"ann", "bob"}}});
    CHECK(listsOf("all ~eve ~guests/") == Lists{{.deniedUsers = {"eve"}}});
    for (const char* users : {"all", "all users", "ann staff/", "staff/ ~eve", ""}) CHECK(listsOf(users).empty());
}

}  // namespace gridgate::lsf
