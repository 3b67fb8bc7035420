"""Finding room for a reservation, changing one, and booking one for a job."""
import random
from datetime import timedelta

import pytest

from harness.documents import job
from harness.places import ACCOUNT
from harness.records import HOUR, members, moment, now, record, slots_of, stamp, tomorrow, window
from harness.rest import ok, send
from harness.waiting import PATIENCE, eventually

pytestmark = pytest.mark.usefixtures("whole_cluster", "with_reservations")


@pytest.fixture
def with_reservations(cluster):
    if not cluster.has_reservations:
        pytest.skip("this cluster has no reservations")


@pytest.fixture
def with_changes(cluster):
    if not cluster.changes_reservations:
        pytest.skip("this scheduler cannot change a reservation")


def attempt(service, slots, start, length=HOUR, **more):
    return send(service, "POST", "reservations",
                {"Slots": slots, "StartTime": stamp(start), "Duration": int(length.total_seconds()), **more})


def book(service, *terms, **more):
    reply = attempt(service, *terms, **more)
    assert reply.status == 201, reply
    return reply.json


def change(service, granted, **terms):
    return send(service, "PATCH", f"reservations/{granted['ReservationName']}", terms)


def changed(service, granted, **terms):
    reply = change(service, granted, **terms)
    assert reply.status == 200 and reply.json["ReservationName"] == granted["ReservationName"], reply
    return reply.json


def windows(service, slots, length, start, end):
    query = f"slots={slots}&duration={int(length.total_seconds())}&from={stamp(start)}&until={stamp(end)}"
    return [window(each) for each in ok(service, "GET", f"availability?{query}")["Windows"]]


def test_windows_lie_around_a_booking_and_a_refusal_names_the_next(cluster, service):
    start = tomorrow()
    book(service, cluster.slots, start)
    around = windows(service, 1, HOUR, start - 2 * HOUR, start + 4 * HOUR)
    assert around == [(start - 2 * HOUR, start), (start + HOUR, start + 4 * HOUR)]
    assert windows(service, 1, 3 * HOUR, start - 2 * HOUR, start + 4 * HOUR) == around[1:]
    assert windows(service, cluster.slots + 1, HOUR, start, start + 4 * HOUR) == []
    assert f"next window that would fit is from {stamp(start + HOUR)} on" in attempt(service, 1, start).json["Error"]


def fill_and_book(cluster, service, gate, seed, bookings, questions):
    """Gives how many questions had an earlier start than the first that was offered."""
    chance, step, first = random.Random(seed), HOUR / 2, tomorrow()
    last = first + 24 * step

    def fits(*terms):
        reply = attempt(service, *terms)
        assert reply.status in (201, 409), reply
        return reply.status == 201 and ok(service, "DELETE", f"reservations/{reply.json['ReservationName']}")

    running = gate.enter(service, "--time", f"{chance.randint(25, 30)}h")
    ends = {first, moment(eventually(lambda: service.status(running).get("EstEndTime"))) + timedelta(minutes=2)}
    for _ in range(bookings):
        reply = attempt(service, chance.randint(1, cluster.slots), first + chance.randrange(20) * step,
                        chance.randint(1, 4) * step)
        ends |= {moment(reply.json["EndTime"])} if reply.status == 201 else set()
    missed = 0
    for _ in range(questions):
        slots, length = chance.randint(1, cluster.slots), chance.randint(1, 3) * step
        offered = windows(service, slots, length, first, last + 8 * step)
        assert offered == sorted(offered) and offered[-1][1] == last + 8 * step
        for start, end in offered:
            assert fits(slots, chance.choice([start, end - length]), length), (slots, length, start, end)
        missed += any(fits(slots, each, length) for each in sorted(ends) if first <= each < offered[0][0])
    return missed


def test_each_offered_window_can_be_booked(cluster, service, gate):
    fill_and_book(cluster, service, gate, seed=1, bookings=6, questions=2)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [2, 3])
def test_and_earlier_ones_are_seldom_missed(cluster, service, gate, seed, record_property):
    questions = 12
    missed = fill_and_book(cluster, service, gate, seed, bookings=16, questions=questions)
    print(f"{cluster.name}: an earlier window was missed for {missed} of {questions} questions")
    record_property("missed", missed)
    assert missed <= questions / 2


def test_a_change_is_made_or_else_refused_by_name(cluster, service):
    granted = book(service, 1, tomorrow())
    reply = change(service, granted, Duration="2h")
    assert (reply.status == 200) == cluster.changes_reservations
    if not cluster.changes_reservations:
        assert reply.json["Error"].startswith("Duration cannot be changed")
        assert service.list("reservations") == [granted]


@pytest.mark.usefixtures("with_changes")
def test_a_reservation_is_moved_lengthened_and_opened_with_its_job_in_it(service):
    start = tomorrow()
    granted = book(service, 1, start, Label="class")
    activity = service.submit(job("true"), "--reservation", "class", "--time", "5m")
    service.reaches(activity, "Queued")
    assert window(changed(service, granted, Duration="2h")) == (start, start + 2 * HOUR)
    assert window(changed(service, granted, StartTime=stamp(start + HOUR))) == (start + HOUR, start + 3 * HOUR)
    assert "daemon" in changed(service, granted, Users=["daemon"])["Users"]
    last = changed(service, granted, Users=[])
    assert set(last.get("Users", [])) <= {ACCOUNT.pw_name} and last["Label"] == "class"
    service.stop()
    service.start()
    assert service.list("reservations") == [last]
    assert members(service.status(activity), "SubState", "ReservationID") == ("Queued", granted["ReservationName"])


@pytest.mark.usefixtures("with_changes")
def test_a_reservation_does_not_become_too_short_for_its_job(service):
    granted = book(service, 1, tomorrow())
    service.submit(job("true"), "--reservation", granted["ReservationName"], "--time", "40m")
    assert "a job in it needs 40m" in change(service, granted, Duration="20m").json["Error"]


@pytest.mark.usefixtures("with_changes")
def test_a_reservation_is_resized(cluster, service):
    start = tomorrow()
    granted = book(service, cluster.slots, start)
    smaller = changed(service, granted, Slots=1)
    assert slots_of(smaller) < cluster.slots and window(smaller) == window(granted)
    assert windows(service, 1, HOUR, start, start + HOUR) == [(start, start + HOUR)]
    reply = change(service, granted, Slots=cluster.slots, Duration="90m")
    if cluster.enlarges_reservations:
        assert (slots_of(reply.json), window(reply.json)) == (cluster.slots, (start, start + 1.5 * HOUR))
    else:
        assert reply.json["Error"].startswith("Slots can only be lowered")


@pytest.mark.usefixtures("with_changes")
def test_a_refused_change_leaves_the_reservation_as_it_was(cluster, service):
    start = tomorrow()
    before = [book(service, 1, start), book(service, cluster.slots, start + 2 * HOUR)]
    for terms in ({"Duration": "3h"}, {"StartTime": stamp(start + 2 * HOUR)},
                  {"StartTime": stamp(start - HOUR), "Slots": cluster.slots + 1}):
        assert change(service, before[0], **terms).status in (409, 422)
        assert service.list("reservations") == before
    service.stop()
    service.start()
    assert service.list("reservations") == before


def test_a_reservation_names_a_queue_and_a_number_of_hosts(cluster, service):
    granted = book(service, 1, tomorrow(), Queue=cluster.other_queue, Hosts=1)
    assert granted["Queue"] == cluster.other_queue and len(granted["Resources"]) == 1
    assert "absent is not among" in attempt(service, 1, tomorrow(), Queue="absent").json["Error"]
    assert "needs 1 slot and 99 GPUs" in attempt(service, 1, tomorrow(), Gpus=99).json["Error"]
    activity = service.submit(job("true"), "--reservation", granted["ReservationName"], "--time", "5m")
    service.reaches(activity, "Queued")


def test_a_job_brings_its_own_reservation_and_gives_it_back(cluster, service):
    if cluster.clock_step > 1:
        start = tomorrow()  # too long to wait for
    else:
        start = now().replace(microsecond=0) + timedelta(seconds=8)
    flags = ("--start", stamp(start), "--time", "2m", "--cpus", "2", "--key", "once")
    activity = service.run("submit", *flags, "--", "true").stdout.strip()
    assert service.run("submit", *flags, "--", "true").stdout.strip() == activity
    granted, = service.list("reservations")
    assert window(granted)[0] == start and service.status(activity)["ReservationID"] == granted["ReservationName"]
    if cluster.clock_step > 1:
        service.reaches(activity, "Queued")
        service.run("cancel", activity)
    else:
        ended = service.finish(activity, 2 * PATIENCE)
        assert ended["Outcome"] == "Succeeded" and moment(ended["StartTime"]) >= start
    eventually(lambda: record(service, "reservations", granted["ReservationName"])["State"] == "Cancelled")


def test_a_provisional_reservation_lapses_unless_it_is_confirmed(cluster, service):
    kept = book(service, 1, tomorrow() + 3 * HOUR, Provisional="1m")
    assert kept["State"] == "Waiting" and moment(kept["LapseTime"]) > now()
    assert "LapseTime" not in changed(service, kept, Confirm=True)
    lapsing = book(service, cluster.slots, tomorrow(), Provisional="2s")
    service.crash()
    service.start()
    eventually(lambda: record(service, "reservations", lapsing["ReservationName"])["State"] == "Cancelled")
    assert "lapsed" in change(service, lapsing, Confirm=True).json["Error"]
    assert [each["ReservationName"] for each in service.list("reservations")] == [kept["ReservationName"]]
    book(service, cluster.slots, tomorrow())
