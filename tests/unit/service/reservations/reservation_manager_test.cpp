#include "support/rig.h"

namespace gridgate::test {

constexpr std::string_view kOneSlot = "<ReservedSlotsCount>1</ReservedSlotsCount>";

TEST(additionalSlotsAreGivenUpBeforeALaterStartIsTried) {
    Rig rig;
    rig.reserve(kOneSlot);
    rig.backend.answers.assign(3, {Verdict::Refused, false});
    const ReservationInfo granted = rig.reserve(
        "<ReservedSlotsCount>2</ReservedSlotsCount><AdditionalReservedSlotsCount>3</AdditionalReservedSlotsCount>",
        "<StartTime>2031-03-04T10:00:00Z</StartTime><EndTime>2031-03-04T14:00:00Z</EndTime><Duration>PT1H</Duration>");
    Strings tried;
    for (const ReservationOrder& order : rig.backend.orders) {
        tried.push_back(fmt::format("{} {}", formatTime(order.window.start).substr(11, 5), *order.slots));
    }
    CHECK_EQUAL(tried, {"10:00 1", "10:00 5", "10:00 2", "11:30 5", "11:30 2"});
    CHECK_EQUAL(granted.startTime, at("2031-03-04T11:30:00Z"));
}

TEST(aRefusedReservationLeavesNothingBehind) {
    Rig rig;
    rig.backend.answers = {{Verdict::Refused, false}};
    CHECK_FAILS(rig.reserve(kOneSlot), ReservationRefused, "the scheduler's words");
    CHECK(rig.store->loadReservations().empty());
}

TEST(aReservationWhoseAnswerWasLostIsLookedFor) {
    for (const Verdict verdict : {Verdict::Unknown, Verdict::Refused}) {
        Rig rig;
        rig.backend.answers = {{verdict}};
        CHECK_EQUAL(rig.reserve(kOneSlot).reservationName, "r1");
        CHECK_EQUAL(rig.backend.orders.size(), 1);
    }
}

TEST(theReservationThatIsInTheWayIsNotTakenForOurs) {
    Rig rig;
    rig.reserve(kOneSlot);
    rig.store->removeReservation(rig.backend.orders[0].tag);
    rig.restart();
    rig.backend.answers = {{Verdict::Refused, false}};
    CHECK_FAILS(rig.reserve(kOneSlot), ReservationRefused, "the scheduler's words");
}

TEST(aReservationThatLandsAfterItsRetryIsRemoved) {
    Rig rig;
    rig.backend.answers = {{Verdict::Unknown, false}};
    CHECK_FAILS(rig.reserve(kOneSlot, kNinetyMinutes, "key"), Unavailable, "cannot tell whether");
    const std::string name = rig.reserve(kOneSlot, kNinetyMinutes, "key").reservationName;
    CHECK(rig.backend.reserve(ReservationOrder(rig.backend.orders[0])).done());
    rig.pollCluster();
    CHECK(rig.backend.reservationList.size() == 1 && rig.backend.reservationList[0].info.reservationName == name);
}

TEST(aCrashOnEitherSideOfReservingLeavesOneReservation) {
    for (const bool takesEffect : {false, true}) {
        Rig rig;
        rig.backend.answers = {{.takesEffect = takesEffect, .crashes = true}};
        CPPUNIT_ASSERT_THROW(rig.reserve(kOneSlot, kNinetyMinutes, "key"), Crash);
        rig.restart();
        const std::string name = rig.reserve(kOneSlot, kNinetyMinutes, "key").reservationName;
        CHECK_EQUAL(rig.backend.reservationList.size(), 1);
        CHECK_EQUAL(rig.backend.reservationList[0].info.reservationName, name);
    }
}

TEST(aReservationIsListedWhileTheSchedulerIsDownAndUntilItIsOver) {
    Rig rig;
    rig.reserve(kOneSlot);
    rig.backend.isDown = true;
    rig.restart();
    rig.pollCluster();
    const auto state = [&] { return rig.service->queries.reservations({.names = {"r1"}}).records.at(0).state; };
    CHECK_EQUAL(state(), ReservationState::Waiting);
    rig.system.advance(std::chrono::hours(2));
    CHECK_EQUAL(state(), ReservationState::Active);
    rig.system.advance(std::chrono::hours(2));
    CHECK_EQUAL(state(), ReservationState::Ended);
    CHECK(rig.service->queries.reservations().records.empty());
    CHECK_FAILS(rig.service->queries.hosts(), Unavailable, "the controller is down");
}

}  // namespace gridgate::test
