#include "service/track/conclusion.h"

#include "support/check.h"

namespace gridgate::test {

// What is known of a job that the scheduler has finished with. By default its wrapper started, and no more.
struct Departure {
    Departure() { evidence.wrapper.claimant = "1"; }

    Departure& recorded(int64_t status, const std::string& signal = "") {
        evidence.wrapper.end = WrapperRecord::End{.status = status, .signalReceived = signal};
        return *this;
    }

    Departure& judged(std::optional<Outcome> verdict, std::optional<int64_t> exitCode = {}) {
        evidence.scheduler.emplace().outcome = verdict;
        evidence.scheduler->exitCode = exitCode;
        return *this;
    }

    Departure& cancelling() {
        job.subState = SubState::Cancelling;
        evidence.cancelDelivered = true;
        return *this;
    }

    Departure& longAgo() {
        evidence.graceOver = true;
        return *this;
    }

    std::optional<Outcome> outcome() const {
        const std::optional<event::Ended> end = conclude(job, evidence);
        return end ? std::optional(end->outcome) : std::nullopt;
    }

    Job job;
    EndingFacts evidence;
};

TEST(theSchedulersVerdictOutranksTheExitCode) {
    CHECK_EQUAL(Departure().recorded(0).judged(Outcome::OutOfMemory).outcome(), Outcome::OutOfMemory);
    CHECK_EQUAL(Departure().recorded(0, "TERM").judged(Outcome::TimedOut).outcome(), Outcome::TimedOut);
    CHECK_EQUAL(Departure().judged(Outcome::NodeFailed, 0).outcome(), Outcome::NodeFailed);
}

TEST(aJobIsChargedByTheSchedulersFiguresWhateverItsRecordSays) {
    Departure departure = Departure().recorded(0).judged(Outcome::Succeeded, 0);
    departure.evidence.schedulersStep = Seconds(1);
    departure.evidence.wrapper.end->time = Time(Seconds(101));
    JobInfo& scheduler = departure.evidence.scheduler.value();
    scheduler.startTime = Time(Seconds(100));
    scheduler.endTime = Time(Seconds(900));
    scheduler.cpuTime = Seconds(1600);
    const event::Ended end = conclude(departure.job, departure.evidence).value();
    CHECK(end.started == scheduler.startTime && end.ended == scheduler.endTime && end.cpuTime == scheduler.cpuTime);
}

TEST(aBareFailureIsExplainedByTheWrappersRecord) {
    const Departure departure = Departure().recorded(137).judged(Outcome::Failed, 137);
    CHECK_CONTAINS(conclude(departure.job, departure.evidence).value().reason, "signal 9");
}

TEST(aProgramThatEndsOnceTheSchedulerHasStoppedItDidNotFinishFirst) {
    Departure departure = Departure().recorded(0).judged(Outcome::Cancelled);
    departure.evidence.wrapper.end->time = departure.evidence.scheduler->endTime = Time(Seconds(100));
    CHECK_EQUAL(departure.outcome(), Outcome::Cancelled);
    departure.evidence.scheduler->endTime = Time(Seconds(101));
    CHECK_EQUAL(departure.outcome(), Outcome::Succeeded);
}

TEST(absenceIsNeverSuccess) {
    CHECK_EQUAL(Departure().outcome(), std::nullopt);
    CHECK_EQUAL(Departure().longAgo().outcome(), Outcome::Lost);
    Departure neverRan;
    neverRan.evidence.wrapper = {.hasScript = true};
    CHECK_EQUAL(neverRan.judged(Outcome::Succeeded, 0).longAgo().outcome(), Outcome::Lost);
    CHECK_EQUAL(Departure().judged({}, 0).longAgo().outcome(), Outcome::Succeeded);
}

TEST(aJobThatHasClearedItsFolderGoesByTheSchedulersExitCodeAndIsNotLaunchedAgain) {
    Departure cleared;
    cleared.evidence.wrapper = {};
    CHECK_EQUAL(cleared.judged(Outcome::Failed, 3).outcome(), std::nullopt);
    CHECK_EQUAL(conclude(cleared.job, cleared.longAgo().evidence).value().exitCode, 3);
    CHECK(!hasFailedToLaunch(cleared.job, cleared.judged(Outcome::Failed, kRanNothing).evidence));
    cleared.evidence.wrapper.hasScript = true;
    CHECK(hasFailedToLaunch(cleared.job, cleared.evidence));
}

TEST(aJobThatFinishedBeforeItsCancelKeepsItsResult) {
    CHECK_EQUAL(Departure().recorded(0).cancelling().outcome(), Outcome::Succeeded);
    CHECK_EQUAL(Departure().recorded(0, "TERM").cancelling().outcome(), Outcome::Cancelled);
    CHECK_EQUAL(Departure().recorded(143).cancelling().outcome(), Outcome::Cancelled);
    CHECK_EQUAL(Departure().cancelling().outcome(), Outcome::Cancelled);
}

TEST(aSecondStartOfAJobThatIsNotRerunnableIsANodeFailure) {
    Departure restarted;
    restarted.evidence.wrapper.startedAgain = true;
    CHECK_EQUAL(restarted.judged({}, 0).outcome(), Outcome::NodeFailed);
    CHECK_EQUAL(restarted.recorded(143, "TERM").outcome(), Outcome::NodeFailed);
    CHECK_EQUAL(restarted.recorded(0).outcome(), Outcome::Succeeded);
}

TEST(aTimeOutThatTheSchedulerDoesNotReportIsWorkedOut) {
    const auto lastSeenAt = [](std::string_view time) {
        Departure departure;
        departure.job.wallTime = std::chrono::hours(1);
        departure.evidence.schedulerReportsTimeOuts = false;
        departure.evidence.wrapper.started = at("2031-03-04T10:00:00Z");
        departure.evidence.wrapper.lastAlive = at(time);
        return departure;
    };
    CHECK_EQUAL(lastSeenAt("2031-03-04T10:58:30Z").outcome(), std::nullopt);
    CHECK_EQUAL(lastSeenAt("2031-03-04T10:58:30Z").longAgo().outcome(), Outcome::TimedOut);
    CHECK_EQUAL(lastSeenAt("2031-03-04T10:57:00Z").longAgo().outcome(), Outcome::Lost);
    CHECK_EQUAL(lastSeenAt("2031-03-04T10:59:59Z").recorded(0).outcome(), Outcome::Succeeded);
    CHECK_EQUAL(lastSeenAt("2031-03-04T10:30:00Z").recorded(152, "XCPU").outcome(), Outcome::TimedOut);
    CHECK_EQUAL(lastSeenAt("2031-03-04T10:30:00Z").recorded(143, "TERM").judged({}).outcome(), Outcome::Cancelled);
}

TEST(deathBySignalIsNamed) {
    Departure crashed;
    const event::Ended end = conclude(crashed.job, crashed.recorded(139).evidence).value();
    CHECK(end.outcome == Outcome::Failed && end.exitCode == 139 && end.signal == 11);
    CHECK_CONTAINS(end.reason, "Segmentation fault");
}

TEST(aKillAtTheCpuTimeLimitIsNamedAsThat) {
    Departure departure = Departure().recorded(137).judged(Outcome::Failed, 137);
    departure.job.demand = Demand{.cpuTime = Seconds(60)};
    departure.evidence.scheduler->cpuTime = Seconds(10);
    CHECK_CONTAINS(conclude(departure.job, departure.evidence).value().reason, "signal 9");
    departure.evidence.scheduler->cpuTime = Seconds(59);
    CHECK_CONTAINS(conclude(departure.job, departure.evidence).value().reason, "CPU time limit");
}

TEST(aJobThatItsReservationsEndStoppedIsToldSo) {
    Departure departure = Departure().recorded(143, "TERM").judged(Outcome::Cancelled);
    departure.job.reservation = "R7";
    departure.evidence.wrapper.end->time = departure.evidence.scheduler->endTime = Time(Seconds(1000));
    departure.evidence.reservation.emplace().endTime = Time(Seconds(2000));
    CHECK_CONTAINS(conclude(departure.job, departure.evidence).value().reason, "outside gridgate");
    departure.evidence.reservation->endTime = Time(Seconds(1000));
    CHECK_EQUAL(conclude(departure.job, departure.evidence).value().reason, "its reservation R7 ended");
}

}  // namespace gridgate::test
