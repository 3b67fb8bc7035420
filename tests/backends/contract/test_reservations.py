from datetime import timedelta, timezone

import pytest

from harness.documents import job, reservation
from harness.places import ACCOUNT
from harness.records import HOUR, ending, members, moment, over_hosts, record, slots_of, tomorrow, window
from harness.service import Service
from harness.waiting import PATIENCE, eventually

pytestmark = pytest.mark.usefixtures("whole_cluster")


@pytest.fixture
def reserve(cluster, service):
    """Makes a reservation, by default of an hour, and gives its ReservationInfo."""
    if not cluster.has_reservations:
        pytest.skip("this cluster has no reservations")

    def make(slots, start=None, duration=3600, **parts):
        return record(service, "reservations", service.reserve(reservation(slots, start, duration=duration, **parts)))
    return make


def names(service):
    return [each["ReservationName"] for each in service.list("reservations")]


def inside(granted):
    return "--reservation", granted["ReservationName"], "--time", "5m"


def test_a_reservation_is_granted_or_else_the_refusal_says_that_there_are_none(cluster, service):
    result = service.run("reserve", "-", input=reservation(1, tomorrow(), duration=3600), check=False)
    assert (result.returncode == 0) == cluster.has_reservations, result.stderr
    assert ("has no reservations" in result.stderr) != cluster.has_reservations
    assert names(service) == result.stdout.split()


def test_a_reservation_is_listed_as_it_was_asked_for(service, reserve):
    start = tomorrow()
    label = "1st: it's \"mine\" $(x) zażółć"
    granted = reserve(2, start.astimezone(timezone(timedelta(hours=5, minutes=30))), name=label)
    assert window(granted) == (start, start + HOUR)
    assert members(granted, "Label", "Type", "State", "Owner") == (label, "ar", "Waiting", ACCOUNT.pw_name)
    assert slots_of(granted) >= 2  # some schedulers reserve whole nodes
    assert {part["HostName"] for part in granted["Resources"]} <= {host["HostName"] for host in service.list("hosts")}
    assert names(service) == [granted["ReservationName"]]
    assert over_hosts(service, "ReservedCpuCount") == 0


def test_a_window_is_widened_to_the_clocks_step_and_no_further(cluster, reserve):
    start = tomorrow() + timedelta(seconds=20)
    end = start + timedelta(seconds=610)
    granted_start, granted_end = window(reserve(1, start, duration=None, end=end))
    assert 0 <= (start - granted_start).total_seconds() < cluster.clock_step
    assert 0 <= (granted_end - end).total_seconds() < cluster.clock_step


def test_a_conflict_is_refused_until_the_first_reservation_is_cancelled(cluster, service, reserve):
    start = tomorrow()
    first = reserve(cluster.slots, start)["ReservationName"]
    overlapping = reservation(1, start + HOUR / 2, duration=3600)
    assert "refused" in service.refusal("reserve", "-", input=overlapping)
    assert names(service) == [first]

    service.run("unreserve", first)
    assert names(service) == []
    assert record(service, "reservations", first)["State"] == "Cancelled"
    second = service.reserve(overlapping)
    assert names(service) == [second]


def test_more_slots_than_the_cluster_has_are_refused_and_leave_nothing(cluster, service, reserve):
    assert "refused" in service.refusal("reserve", "-", input=reservation(cluster.slots + 1, tomorrow(), duration=3600))
    assert slots_of(reserve(cluster.slots, tomorrow())) == cluster.slots


def test_the_earliest_fit_is_straight_after_the_reservation_in_the_way(cluster, service, reserve):
    start = tomorrow()
    reserve(cluster.slots, start)
    assert "refused" in service.refusal("reserve", "-", input=reservation(1, start, start + 1.5 * HOUR, 3600))
    assert window(reserve(1, start, end=start + 5 * HOUR)) == (start + HOUR, start + 2 * HOUR)


def test_additional_slots_are_granted_if_they_fit_and_done_without_if_not(cluster, reserve):
    def with_additional(slots, start):
        element = f"<AdditionalReservedSlotsCount>{slots}</AdditionalReservedSlotsCount>"
        return slots_of(reserve(1, start, resources=element))

    assert with_additional(cluster.slots - 1, tomorrow()) == cluster.slots
    assert 1 <= with_additional(cluster.slots, tomorrow() + 3 * HOUR) <= cluster.slots


def test_jobs_run_inside_a_reservation_and_only_force_takes_it_from_them(cluster, service, reserve, gate):
    """The one test that waits for a reservation to begin. Every slot is reserved, so no job can run outside it."""
    granted = reserve(cluster.slots)
    name = granted["ReservationName"]
    short = service.submit(job("true"), *inside(granted))
    ended = service.finish(short, PATIENCE + 3 * cluster.clock_step)
    assert members(ended, "Outcome", "ReservationID") == ("Succeeded", name)
    assert moment(ended["StartTime"]) >= moment(granted["StartTime"])
    eventually(lambda: record(service, "reservations", name)["State"] == "Active")
    assert over_hosts(service, "ReservedCpuCount") == cluster.slots

    long = gate.enter(service, *inside(granted))
    assert long in service.refusal("unreserve", name)
    assert service.status(long)["SubState"] == "Running"
    service.run("unreserve", "--force", name)
    assert members(service.finish(long), "Outcome", "ReservationID") == ("Cancelled", name)
    eventually(gate.is_deserted)
    assert names(service) == []
    assert over_hosts(service, "ReservedCpuCount") == 0


def test_a_reservation_that_a_job_waits_for_is_cancelled_only_by_force(service, reserve, gate):
    granted = reserve(1, tomorrow())
    name = granted["ReservationName"]
    activity = service.submit(gate.job(), *inside(granted))
    service.reaches(activity, "Queued")
    assert "in use" in service.refusal("unreserve", name)
    assert names(service) == [name]

    service.run("unreserve", "--force", name)
    ended = service.finish(activity)
    assert ending(ended) == ("Cancelled", "Cancelled", None)
    assert name in ended["Reason"]
    assert names(service) == []
    assert gate.arrivals == 0


def test_a_reservation_that_is_unknown_or_cancelled_takes_no_jobs(service, reserve):
    cancelled = reserve(1, tomorrow())["ReservationName"]
    service.run("unreserve", cancelled)
    for name in (cancelled, "no-such-reservation"):
        assert name in service.refusal_of_name("--reservation", name, "--", "true")
    assert "no-such-reservation" in service.refusal("unreserve", "no-such-reservation")


@pytest.mark.parametrize("interrupt", [Service.stop, Service.crash], ids=["stopped", "killed"])
def test_a_reservation_outlives_the_service(cluster, service, reserve, interrupt):
    start = tomorrow()
    granted = reserve(cluster.slots, start, name="kept")
    interrupt(service)
    service.start()
    assert service.list("reservations") == [granted]
    assert "refused" in service.refusal("reserve", "-", input=reservation(1, start, duration=3600))
    service.run("unreserve", granted["ReservationName"])
    assert names(service) == []
