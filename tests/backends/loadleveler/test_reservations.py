"""llmkres in each of its forms."""
from datetime import datetime, timedelta, timezone

import pytest

from harness.documents import reservation, script
from harness.records import members
from harness.waiting import eventually
from standins.loadleveler import Machine

START = datetime(2031, 3, 4, 10, 0, tzinfo=timezone.utc)
NEEDS_MEMORY = f"<IndividualPhysicalMemory>{6 * 2**30}</IndividualPhysicalMemory>"


def hosts(*names):
    return "<CandidateHosts>" + "".join(f"<HostName>{name}</HostName>" for name in names) + "</CandidateHosts>"


def test_slots_become_whole_nodes_for_the_users_and_groups_named(ll, service):
    name = service.reserve(reservation(3, START, duration=5400, name="demo", resources=(
        "<ExclusiveExecution>false</ExclusiveExecution><UserName>daemon</UserName><GroupName>No_Group</GroupName>")))
    [made] = ll.reservations()
    assert (made.id, made.start, made.end, made.shared) == (name, START.timestamp(), START.timestamp() + 5400, True)
    [listed] = service.list("reservations")
    assert listed["Resources"] == [{"HostName": "node1", "Slots": 2}, {"HostName": "node2", "Slots": 2}]
    assert "daemon" in listed["Users"] and members(listed, "Groups", "Label", "Type") == (["No_Group"], "demo", "ar")


def test_hosts_alone_are_all_reserved(ll, service):
    service.reserve(reservation(None, START, duration=60, resources=hosts("node2")))
    assert ll.reservations()[0].hosts == ["node2"] and "-h" in ll.calls("llmkres")[0].arguments


@pytest.mark.parametrize("needs", [NEEDS_MEMORY, hosts("node2"), "<CPUArchitecture>x86_32</CPUArchitecture>",
                                   f"<IndividualSwapMemory>{3 * 2**30}</IndividualSwapMemory>"])
def test_needs_choose_the_nodes_and_their_job_is_cleaned_up(ll, service, needs):
    arch = "i686" if "x86_32" in needs else "AMD64"
    ll.configure(machines=[Machine("node1"), Machine("node2", memory=8192, swap=4 * 2**20, arch=arch)])
    service.reserve(reservation(1, START, duration=60, resources=needs))
    assert ll.reservations()[0].hosts == ["node2"]
    assert [(step.gone, step.runs) for step in ll.steps()] == [(True, 0)] and service.list("jobs") == []


def test_that_job_is_cleaned_up_when_the_reservation_fails(ll, service):
    assert "not enough resources" in service.refusal("reserve", "-", input=reservation(
        1, START, duration=60, resources=NEEDS_MEMORY))
    assert [step.gone for step in ll.steps()] == [True] and ll.reservations() == []


def test_that_job_is_cleaned_up_later_if_it_cannot_be_at_once(ll, service):
    ll.fault("llcancel", "down")
    service.reserve(reservation(1, START, duration=60, resources=hosts("node1")))
    eventually(lambda: ll.steps()[0].gone)


@pytest.mark.parametrize("mode", ["effect_then_hang", "effect_then_garbage"])
def test_a_reservation_whose_answer_was_lost_is_found(ll, service_with, mode):
    service = service_with('command_timeout = "3s"')
    ll.fault("llmkres", mode)
    name = service.reserve(reservation(1, START, duration=60))
    assert [made.id for made in ll.reservations()] == [name]


def test_the_earliest_fit_follows_a_reservation_made_outside(ll, service):
    ll.reserve_as("daemon", ["node1", "node2"], START.timestamp(), START.timestamp() + 1800)
    assert eventually(lambda: service.list("reservations"))[0]["Owner"] == "daemon"
    service.reserve(reservation(1, START, START + timedelta(hours=2), duration=600))
    assert ll.reservations()[1].start == START.timestamp() + 1800


def test_a_job_is_bound_by_keyword_and_by_environment(ll, service):
    name = service.reserve(reservation(1, START, duration=600))
    activity = service.submit(script("true"), "--reservation", name, "--time", "1m")
    service.reaches(activity, "Queued")
    assert ll.steps()[0].keywords["ll_res_id"] == ll.calls("llsubmit")[0].environment["LL_RES_ID"] == name


@pytest.mark.parametrize("start", ["2031-03-30T00:30:00Z", "2031-03-30T01:30:00Z", "2031-07-01T10:00:00Z",
                                   "2031-10-25T23:30:00Z", "2031-10-26T00:30:00Z", "2031-10-26T01:30:00Z"])
def test_a_change_of_summer_time_shifts_no_reservation(ll, service_with, start):
    service = service_with('timezone = "Europe/Warsaw"')
    service.reserve(reservation(1, start, duration=7200))
    wanted = datetime.fromisoformat(start)
    assert [(made.start, made.end) for made in ll.reservations()] == [(wanted.timestamp(), wanted.timestamp() + 7200)]
    service.stop()
    [listed] = service.start().list("reservations")
    assert [datetime.fromisoformat(listed[end]) for end in ("StartTime", "EndTime")] == [
        wanted, wanted + timedelta(hours=2)]
