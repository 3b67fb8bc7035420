"""Each fault is caused on a real Grid Engine."""
from pathlib import Path

import pytest

from gridengine.cell import listed
from harness.documents import job
from harness.health import diagnosed, examined, host, impatient, repairs
from harness.waiting import eventually

NATIVE = "allow_native_specification = true\n"


def test_what_can_never_start_is_named_with_its_numbers(cell, service_with):
    service = service_with(impatient("TooMuchTime", "TooManyCpus", "TooMuchMemory"))
    cases = [("TooMuchTime", "asks for 60 minutes; queue short.q allows 10", "--queue short.q --time 1h"),
             ("TooManyCpus", "asks for 100 CPUs; the hosts have 8 in all", "--cpus 100"),
             ("TooMuchMemory", "asks for 900 GiB of memory on one host; the hosts give a job at most 4 GiB",
              "--memory 900G")]
    for activity, (diagnosis, words, _) in [(service.submit(job("true"), *case[2].split()), case) for case in cases]:
        assert words in diagnosed(service, activity, diagnosis, stuck=True)


def test_a_closed_queue_and_an_offline_host_are_told_apart(cell, service_with):
    service = service_with(impatient("QueueClosed", "HostsOffline"))
    cell.change(["qmod", "-d", "short.q"], ["qmod", "-e", "*"])
    activity = service.submit(job("true"), "--queue", "short.q")
    assert "or use queue all.q" in diagnosed(service, activity, "QueueClosed", stuck=True)
    cell.run("qmod", "-d", "all.q")
    assert "localhost is offline" in diagnosed(service, activity, "HostsOffline", stuck=True)
    cell.run("qmod", "-e", "*")
    assert service.finish(activity)["Outcome"] == "Succeeded"


def test_a_quota_and_slots_that_a_suspended_job_keeps_are_good_reasons(cell, service_with, gate):
    service = service_with(impatient("TooManyCpus", "Unsatisfiable", "QueueClosed", "HostsOffline"))
    service.run("suspend", gate.enter(service, "--cpus", "6"))
    wide = service.submit(job("true"), "--cpus", "4")
    assert "needs 4 CPUs and 2 are free; slots are kept by 1 suspended job" in diagnosed(
        service, wide, "WaitingForSuspendedJobs")
    cell.quota("few", "users * to slots=6")
    limited = service.submit(job("true"))
    assert "few/1" in diagnosed(service, limited, "WaitingForQuota")
    assert examined(service, 3)["Stuck"] == 0


def in_error(cell, service):
    """A job that Grid Engine cannot start until the folder that this also gives is renamed to "work"."""
    cell.change(["qmod", "-d", "short.q"], ["qmod", "-e", "short.q"])
    activity = service.submit(job("true"), "--queue", "short.q")
    work = Path(cell.understood(service.reaches(activity, "Queued")["JobID"])["cwd"])
    aside = work.rename(work.with_name("aside"))
    cell.run("qmod", "-e", "short.q")
    return activity, aside


def test_an_error_state_is_cleared_but_a_persons_hold_stays(cell, service_with):
    service = service_with(impatient("HeldBySystem"))
    jobs = []
    for _ in range(2):
        activity, aside = in_error(cell, service)
        assert "can't chdir" in diagnosed(service, activity, "HeldBySystem", stuck=True)
        aside.rename(aside.with_name("work"))
        jobs.append(activity)
    free, held = jobs
    cell.run("qhold", service.status(held)["JobID"])
    service.stop()
    service.config = service.config.replace('"report"', '"repair"')
    assert service.start().finish(free)["Outcome"] == "Succeeded"
    diagnosed(service, held, "Held")
    assert service.status(held)["NativeState"] == "hqw"


def test_attempts_are_capped_across_a_restart_and_then_the_owner_is_told(cell, service_with, hook):
    service = service_with(impatient("HeldBySystem", mode="repair", attempts=2, cool_down="2s")
                           + f'notify.admins = ["{hook.url}"]\nnotify.gather = "1s"')
    activity, _ = in_error(cell, service)
    eventually(lambda: repairs(service, activity))
    service.crash()
    service.start()
    item, = eventually(lambda: hook.with_cause("HeldBySystem"))[0]["Items"]
    assert item["Repair"] == "gridgate has tried 2 times to clear the fault and release it, and tries no more"
    examined(service, 1)
    assert len(repairs(service, activity)) == 2 and len(hook.posts) == 1


def test_the_memory_guard_reopens_only_the_queues_that_it_closed(cell, service_with, new_gate):
    service = service_with(impatient("QueueClosed", "HostsOffline", mode="repair", memory_floor="100MiB"))
    cell.change(["qmod", "-d", "short.q"], ["qmod", "-e", "*"])
    eventually(lambda: host(service, "localhost").get("NativeState") == "short.q=d")
    one, other = new_gate(), new_gate()
    for gate in (one, other):
        gate.enter(service, "--memory", "2020M")
    eventually(lambda: "all.q=d" in host(service, "localhost")["NativeState"])
    third = service.submit(job("true"), "--queue", "all.q")
    assert "the floor is 100 MiB" in diagnosed(service, third, "WaitingForMemory")
    assert [host(service, "localhost")[name] for name in ("State", "Occupancy")] == ["up", "full"]
    one.open()
    assert service.finish(third)["Outcome"] == "Succeeded"
    eventually(lambda: host(service, "localhost").get("NativeState") == "short.q=d")


def test_an_idle_job_and_one_that_meets_its_memory_limit_are_named(cell, service_with):
    service = service_with(NATIVE + 'health.ages.NoCpuUse = "3s"')
    idle = service.submit(job("sleep", "600"))
    greedy = service.submit(job("python3", "-c", "b'x' * 900_000_000",
                                extensions="<x:NativeSpecification>-l h_vmem=200M</x:NativeSpecification>"))
    assert "it printed: MemoryError" in diagnosed(service, greedy, "OutOfMemory")
    diagnosed(service, idle, "NoCpuUse", stuck=True)


@pytest.mark.slow
def test_a_rerunnable_job_is_requeued_off_a_dead_host(cell, service_with, gate):
    service = service_with(impatient("HostDown", mode="repair"))
    activity = gate.enter(service, "--rerunnable")
    cell.crash_host_of(service.status(activity)["JobID"])
    assert "localhost is down" in diagnosed(service, activity, "HostsOffline", patience=120)
    assert repairs(service, activity) == ["repair: attempt 1 of 3 to requeue it"]
    cell.restart()
    eventually(lambda: gate.arrivals == 2, 180)
    gate.open()
    assert service.finish(activity)["Outcome"] == "Succeeded"


def test_jobs_from_outside_are_judged_by_their_requests(cell, service):
    first = cell.submit("-h")
    cases = {"TooManyCpus": "-pe smp 100", "TooMuchMemory": "-l vf=900G", "TooMuchTime": "-q short.q -l h_rt=3600",
             "WaitingForDependency": f"-hold_jid {first}"}
    for diagnosis, number in [(name, cell.submit(*options.split())) for name, options in cases.items()]:
        listed(service, number)
        diagnosed(service, number, diagnosis)


def test_a_queue_that_its_calendar_closes_is_no_trouble_but_the_only_one_long_enough_is(cell, service):
    cell.add("cal", "never", "calendar_name never\nyear off\nweek NONE\n")
    cell.change(["qconf", "-mattr", "queue", "calendar", "never", "short.q"],
                ["qconf", "-mattr", "queue", "calendar", "NONE", "short.q"])
    diagnosed(service, service.submit(job("true"), "--queue", "short.q"), "WaitingForTime")
    cell.change(["qmod", "-d", "all.q"], ["qmod", "-e", "all.q"])
    cell.run("qconf", "-mattr", "queue", "calendar", "NONE", "short.q")
    assert "queue all.q, which is closed" in diagnosed(service, service.submit(job("true"), "--time", "1h"),
                                                       "QueueClosed")


def test_a_hold_on_a_running_job_outlasts_a_yield_for_another(cell, service, gate):
    activity = gate.enter(service, "--rerunnable")
    cell.run("qhold", service.status(activity)["JobID"])
    other = service.submit(job("true"), "--cpus", "8")
    service.run("yield", activity, "--for", other, "--grace", "0")
    service.finish(other)
    assert "To let it run again" in diagnosed(service, activity, "Yielded")


def test_a_host_that_a_person_reopens_in_part_is_reopened_whole(cell, service_with, gate):
    service = service_with(impatient(mode="repair", memory_floor="100MiB"))
    cell.changes.callback(cell.run, "qmod", "-e", "*", check=False)
    gate.enter(service, "--memory", "4040M")
    eventually(lambda: "all.q=d" in host(service, "localhost").get("NativeState", ""))
    cell.run("qmod", "-e", "short.q")
    eventually(lambda: "NativeState" not in host(service, "localhost") and "reopened host" in service.log)
