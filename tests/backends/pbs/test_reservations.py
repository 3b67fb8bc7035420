"""A reservation exists only once it is confirmed."""
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

import pytest

from harness.documents import job, reservation
from harness.records import members, over_hosts, record
from harness.waiting import eventually
from pbs.test_jobs import hosts
from standins.pbs import Vnode

# Clocks in Warsaw show 02:30 twice that night.
START = datetime(2031, 10, 26, 1, 30, 20, tzinfo=timezone.utc)


def an_hour(slots=1, resources=""):
    return reservation(slots, START, duration=3600, resources=resources)


def test_a_confirmed_reservation_is_as_asked_and_its_queue_is_not_listed(pbs, service_with):
    service = service_with('timezone = "Europe/Warsaw"')
    name = service.reserve(an_hour(3, "<UserName>daemon</UserName>"))
    [made] = pbs.reservations()
    assert (made.id, made.start, made.end) == (name, START.timestamp(), START.timestamp() + 3600)
    listed = record(service, "reservations", name)
    assert listed["Resources"] == [{"HostName": "node1", "Slots": 2}, {"HostName": "node2", "Slots": 1}]
    assert "daemon" in listed["Users"] and listed["StartTime"] == "2031-10-26T01:30:20Z"
    assert "Reservation" in service.refusal("submit", "-", input=job(
        "true", extensions=f"<x:Queue>{name.partition('.')[0]}</x:Queue>"))
    assert sorted(each["QueueName"] for each in service.list("queues")) == ["short", "workq"]


def test_a_denied_reservation_is_a_fault_and_leaves_nothing(pbs, service):
    assert "denied" in service.refusal("reserve", "-", input=an_hour(5))
    assert pbs.reservations() == [] and service.list("reservations") == []


@pytest.mark.parametrize("kept", [False, True], ids=["deleted-by-the-server", "kept-by-the-server"])
def test_an_undecided_reservation_is_a_fault_and_leaves_nothing(pbs, service, kept):
    pbs.configure(scheduling=False, keeps_undecided=kept)
    assert "did not decide" in service.refusal("reserve", "-", input=an_hour())
    pbs.configure(scheduling=True)
    assert pbs.reservations() == [] and service.list("reservations") == []
    assert len(pbs.calls("pbs_rsub")) == 1


def test_a_request_is_not_listed_until_it_is_confirmed(pbs, service_with):
    pbs.configure(scheduling=False)
    name, state = pbs.run("pbs_rsub", "-R", "203103041000", "-D", "60", "-N", "theirs").stdout.split()
    service = service_with()
    assert state == "UNCONFIRMED" and service.list("reservations") == []
    pbs.configure(scheduling=True)
    [listed] = eventually(lambda: service.list("reservations"))
    assert members(listed, "ReservationName", "Label", "State") == (name, "theirs", "Waiting")


def test_a_reservation_whose_answer_was_lost_is_found(pbs, service):
    pbs.fault("pbs_rsub", "effect_then_garbage")
    name = service.reserve(an_hour())
    assert [each.id for each in pbs.reservations()] == [name]


def test_the_servers_refusal_is_given_in_its_words(pbs, service):
    pbs.configure(resv_enable=False)
    assert "not authorized to make reservations" in service.refusal("reserve", "-", input=an_hour())


def test_hosts_are_chosen_around_other_reservations(pbs, service_with):
    pbs.configure(vnodes=[Vnode("node1"), Vnode("node2"), Vnode("node3"), Vnode("node4", mem=8192)])
    service = service_with()
    service.reserve(an_hour(None, hosts("node2")))
    service.reserve(an_hour(1, hosts("node2", "node3") + "<ExclusiveExecution>true</ExclusiveExecution>"))
    service.reserve(an_hour(2, f"<IndividualPhysicalMemory>{6 * 2**30}</IndividualPhysicalMemory>"))
    assert [each.cpus for each in pbs.reservations()] == [{"node2": 2}, {"node3": 1}, {"node4": 2}]
    assert "too few CPUs" in service.refusal("reserve", "-", input=an_hour(1, hosts("node2")))
    assert "denied" in service.refusal("reserve", "-", input=an_hour(1, hosts("node3")))


def test_reserved_cpus_are_not_counted_as_used_and_the_end_deletes_the_jobs(pbs, history, service, gate):
    name = service.reserve(an_hour(3))
    pbs.move_reservation(name, start=time.time())
    activity = gate.enter(service, "--reservation", name, "--time", "5m")
    eventually(lambda: (over_hosts(service, "ReservedCpuCount"), over_hosts(service, "UsedCpuCount")) == (3, 1))
    pbs.move_reservation(name, end=time.time() + 10)  # the service must know of the end before it comes
    ended = service.finish(activity)
    assert members(ended, "Outcome", "ReservationID") == ("Cancelled", name)
    assert f"its reservation {name}" in ended["Reason"]


@pytest.mark.slow
def test_someone_elses_reservation_with_our_name_is_not_taken_for_ours(pbs, service_with):
    service = service_with('command_timeout = "2s"')
    pbs.fault("pbs_rsub", "effect_then_hang")
    with ThreadPoolExecutor() as pool:
        refusal = pool.submit(service.refusal, "reserve", "-", input=an_hour())
        [made] = eventually(pbs.reservations)
        pbs.override(made.id, {"Reserve_Owner": "eve@front"})
        assert "cannot tell whether" in refusal.result()
