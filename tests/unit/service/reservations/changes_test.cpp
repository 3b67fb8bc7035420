#include "support/rig.h"

namespace gridgate::test::changes {
namespace {

const ReservationChange kLongerAndLarger{.duration = std::chrono::hours(2), .slots = 3};

struct Booked : Rig {
    explicit Booked(bool canRemake = false) {
        backend.countsReservedSlots = true;
        backend.ability().canRemake = canRemake;
        HostInfo& host = backend.hostList.emplace_back();
        host.hostName = "n1";
        host.state = HostState::up;
        host.cpuCount = 4;
        pollCluster();
        name = reserve("<ReservedSlotsCount>1</ReservedSlotsCount>").reservationName;
    }

    void change() { service->reservations.change({"ann", system.account().name}, name, kLongerAndLarger); }

    // "MINUTES SLOTS", after a restart and a poll, by which nothing may be left pending unless `mayBePending`.
    std::string settled(bool mayBePending = false) {
        restart();
        pollCluster();
        pollCluster();  // to list what the first has set right
        CHECK(mayBePending || !store->loadReservations().at(0).pending);
        const ReservationInfo info = service->reservations.current(name);
        CHECK_EQUAL(info.state, ReservationState::Waiting);
        CHECK_EQUAL(info.totalSlots(), backend.reservationList.at(0).info.totalSlots());
        return fmt::format("{} {}", (*info.endTime - *info.startTime).count() / 60, info.totalSlots().value());
    }

    std::string name;
};

}  // namespace

TEST(aChangeWhoseAnswerWasLostIsLookedFor) {
    for (const Verdict verdict : {Verdict::Unknown, Verdict::Refused}) {
        Booked rig;
        rig.backend.answers = {{verdict}};
        rig.change();
        CHECK_EQUAL(rig.settled(), "120 3");
    }
}

TEST(aCrashDuringAChangeLeavesItWholeOrNotAtAll) {
    for (const auto& [takesEffect, isPartial] : {std::pair(false, false), {true, false}, {true, true}}) {
        Booked rig;
        rig.backend.answers = {{.takesEffect = takesEffect, .crashes = true}};
        rig.backend.failsToResize = isPartial;
        CPPUNIT_ASSERT_THROW(rig.change(), Crash);
        CHECK_EQUAL(rig.settled(!takesEffect), takesEffect && !isPartial ? "120 3" : "90 1");
        rig.system.advance(kIntentLifetime);
        rig.settled();
    }
}

TEST(aChangeThatIsRefusedHalfWayIsUndone) {
    Booked rig;
    rig.backend.answers = {{Verdict::Refused}};
    rig.backend.failsToResize = true;
    CHECK_FAILS(rig.change(), ReservationRefused, "the scheduler's words");
    CHECK_EQUAL(rig.settled(), "90 1");
}

TEST(aReservationThatWasRemovedToBeRemadeIsNeverLost) {
    using Answers = std::deque<ScriptedBackend::Answer>;
    const std::pair<Answers, const char*> cases[] = {
        {{{.crashes = true}}, "90 1"},
        {{{}, {.takesEffect = false, .crashes = true}}, "90 1"},
        {{{}, {.crashes = true}}, "120 3"},
        {{{}, {Verdict::Refused, false}}, "90 1"},
        {{{}, {Verdict::TryAgain, false}, {Verdict::TryAgain, false}}, "90 1"}};
    for (const auto& [answers, expected] : cases) {
        Booked rig(true);
        rig.backend.answers = answers;
        bool hasFailed = false;
        try {
            rig.change();
        } catch (const Crash&) {
            hasFailed = true;
        } catch (const Error&) {
            hasFailed = true;
        }
        CHECK(hasFailed);
        CHECK_EQUAL(rig.settled(), expected);
    }
}

TEST(aJobsReservationIsGivenBackIfTheJobNeverCame) {
    Booked rig;
    ReservationRequest request;
    request.slots = 1;
    request.window.duration = std::chrono::hours(9);
    const std::string name =
        rig.service->reservations.createFor("absent", {"ann", rig.system.account().name}, request, "").reservationName;
    for (const bool isLate : {false, true}) {
        rig.restart();
        rig.service->lapses.task().runNow();
        CHECK_EQUAL(isOver(rig.service->reservations.current(name).state), isLate);
        rig.system.advance(std::chrono::minutes(1));
    }
}

}  // namespace gridgate::test::changes
