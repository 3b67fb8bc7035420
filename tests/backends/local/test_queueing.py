import pytest

from harness.documents import job, script
from harness.records import members, moment, printed_by, waits_for

EXCLUSIVE = "<ExclusiveExecution>true</ExclusiveExecution>"


@pytest.mark.parametrize("flag, most, rest, too_much, reason", [
    ("--cpus", "3", "1", "2", "waiting for CPUs"),
    ("--memory", "768MiB", "256MiB", "257MiB", "waiting for memory"),
], ids=["slots", "memory"])
def test_a_job_waits_until_there_is_room_for_it(service, new_gate, flag, most, rest, too_much, reason):
    first, second = new_gate(), new_gate()
    first.enter(service, flag, most)
    assert printed_by(service, job("echo", "fits"), flag, rest) == "fits\n"
    activity = service.submit(second.job(), flag, too_much)
    waits_for(service, activity, reason)
    assert second.arrivals == 0
    first.open()
    service.reaches(activity, "Running")


def test_waiting_jobs_start_in_order_of_arrival(service, gate, folder):
    gate.enter(service, "--cpus", "4")
    activities = [service.submit(script(f"echo {number} >>{folder}/order"), "--cpus", "4") for number in range(5)]
    gate.open()
    service.run("wait", *activities)
    assert (folder / "order").read_text().split() == ["0", "1", "2", "3", "4"]


def test_a_later_job_goes_first_only_if_it_cannot_delay_the_one_in_front(service, gate):
    running = gate.enter(service, "--cpus", "3", "--time", "1h")
    wide = service.submit(job("true"), "--cpus", "4", "--time", "1h")
    long = service.submit(job("true"), "--time", "2h")
    endless = service.submit(job("true"))
    assert printed_by(service, job("echo", "short"), "--time", "10m") == "short\n"
    for activity in (long, endless):
        waits_for(service, activity, "behind an earlier job")
    promised = moment(waits_for(service, wide, "waiting for CPUs")["EstStartTime"])
    assert 0 <= (promised - moment(service.status(running)["EstEndTime"])).total_seconds() <= 1

    gate.open()
    assert [service.finish(each)["Outcome"] for each in (wide, long, endless)] == ["Succeeded"] * 3


def test_small_jobs_without_a_wall_time_do_not_starve_a_wide_one(service, new_gate):
    first, second = new_gate(), new_gate()
    first.enter(service)
    wide = service.submit(second.job(), "--cpus", "4")
    small = service.submit(job("true"))
    waits_for(service, small, "behind an earlier job")
    first.open()
    service.reaches(wide, "Running")
    waits_for(service, small, "waiting for CPUs")


def test_an_exclusive_job_waits_for_an_empty_machine_and_then_keeps_it(service, new_gate):
    first, second = new_gate(), new_gate()
    first.enter(service)
    exclusive = service.submit(second.job(resources=EXCLUSIVE))
    waits_for(service, exclusive, "waiting for CPUs")
    first.open()
    service.reaches(exclusive, "Running")
    later = service.submit(job("true"))
    waits_for(service, later, "waiting for CPUs")
    second.open()
    assert members(service.finish(later), "Outcome", "Reason") == ("Succeeded", None)


def test_a_suspended_job_keeps_its_slots(service, gate):
    service.run("suspend", gate.enter(service, "--cpus", "4"))
    assert "leave 0" in waits_for(service, service.submit(job("true")), "waiting for CPUs")["Reason"]
