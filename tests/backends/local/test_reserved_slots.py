import pytest

from harness.documents import exact, job, reservation
from harness.records import HOUR, members, moment, printed_by, record, slots_of, tomorrow, waits_for, window
from harness.waiting import eventually

MIB = 1 << 20


def active(service, slots, **parts):
    name = service.reserve(reservation(slots, duration=3600, **parts))
    eventually(lambda: record(service, "reservations", name)["State"] == "Active")
    return name


def test_an_active_reservation_keeps_other_jobs_out_of_its_slots(service):
    name = active(service, 3)
    assert printed_by(service, job("echo", "beside")) == "beside\n"
    outsider = service.submit(job("true"), "--cpus", "2", "--time", "1m")
    waits_for(service, outsider, "reservation")
    assert printed_by(service, job("echo", "inside"), "--cpus", "3", "--reservation", name) == "inside\n"
    assert service.status(outsider)["SubState"] == "Queued"
    service.run("unreserve", name)
    assert service.finish(outsider)["Outcome"] == "Succeeded"


def test_a_reservation_keeps_other_jobs_out_of_its_memory(service):
    name = active(service, 1, resources=exact("IndividualPhysicalMemory", 768 * MIB))
    waits_for(service, service.submit(job("true"), "--memory", "512MiB"), "reservation")
    assert printed_by(service, job("echo", "inside"), "--memory", "768MiB", "--reservation", name) == "inside\n"


def test_jobs_inside_a_reservation_get_no_more_than_its_slots(service, gate):
    name = active(service, 1)
    gate.enter(service, "--reservation", name)
    second = service.submit(job("true"), "--reservation", name)
    waits_for(service, second, "waiting for CPUs")
    assert "has 1 slots, but the job needs 2" in service.refusal(
        "submit", "--cpus", "2", "--reservation", name, "--", "true")
    gate.open()
    assert service.finish(second)["Outcome"] == "Succeeded"


def test_a_future_reservation_lets_in_only_jobs_that_will_have_ended(service):
    name = service.reserve(reservation(4, tomorrow(), duration=3600))
    endless, long = service.submit(job("true")), service.submit(job("true"), "--time", "2d")
    waits_for(service, endless, "no wall time")
    waits_for(service, long, "shorter wall time")
    assert printed_by(service, job("echo", "short"), "--time", "1h") == "short\n"
    service.run("unreserve", name)
    assert [service.finish(each)["Outcome"] for each in (endless, long)] == ["Succeeded"] * 2


def test_a_running_job_without_a_wall_time_keeps_its_slots_from_any_reservation(service, gate):
    gate.enter(service, "--cpus", "2")
    refusal = service.refusal("reserve", "-", input=reservation(3, tomorrow(), duration=3600))
    assert "3 slots" in refusal and "no wall time" in refusal
    assert slots_of(record(service, "reservations", service.reserve(reservation(2, tomorrow(), duration=3600)))) == 2


def test_the_earliest_fit_is_when_a_running_jobs_wall_time_ends(service, gate):
    activity = gate.enter(service, "--time", "1h")
    start, _ = window(record(service, "reservations", service.reserve(reservation(4, duration=600))))
    assert 0 <= (start - moment(service.status(activity)["StartTime"]) - HOUR).total_seconds() <= 1


@pytest.mark.parametrize("slots, resources, cause", [
    (2, "", "2 slots"),
    (5, "", "this machine has 4"),
    (1, exact("IndividualPhysicalMemory", 2048 * MIB), "memory"),
    (1, "<ExclusiveExecution>true</ExclusiveExecution>", "4 slots"),
    (1, "<CandidateHosts><HostName>elsewhere</HostName></CandidateHosts>", "CandidateHosts"),
    (1, "<CPUArchitecture>sparc</CPUArchitecture>", "CPUArchitecture"),
    (1, exact("IndividualSwapMemory", MIB), "IndividualSwapMemory"),
], ids=["taken", "slots", "memory", "exclusive", "host", "architecture", "swap"])
def test_a_reservation_that_does_not_fit_is_refused_with_the_cause(service, slots, resources, cause):
    start = tomorrow()
    first = service.reserve(reservation(3, start, duration=3600))
    assert cause in service.refusal("reserve", "-", input=reservation(slots, start, duration=3600, resources=resources))
    assert [each["ReservationName"] for each in service.list("reservations")] == [first]


def test_a_reservations_end_cuts_off_its_running_job_and_drops_its_waiting_one(service, gate, folder):
    (folder / "job.jsdl").write_text(gate.job())
    # On a busy machine a short reservation may be over before its jobs arrive, which would show nothing.
    for seconds in (2, 8, 32):
        name = service.reserve(reservation(1, duration=seconds))
        submitted = service.run("submit", "--reservation", name, *[folder / "job.jsdl"] * 2, check=False)
        ended = [service.finish(activity) for activity in submitted.stdout.split()]
        if len(ended) == 2 and "StartTime" in ended[0] and "JobID" in ended[1]:
            break
    assert [members(each, "ActivityState", "Outcome") for each in ended] \
        == [("Failed", "TimedOut"), ("Failed", "NotRun")]
    assert all(name in each["Reason"] for each in ended)
    assert moment(ended[0]["EndTime"]) >= window(record(service, "reservations", name))[1]
    assert record(service, "reservations", name)["State"] == "Ended"
    assert service.list("reservations") == []
    eventually(gate.is_deserted)
