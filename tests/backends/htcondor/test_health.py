"""Each fault is caused on a real HTCondor."""
from pathlib import Path

from harness.documents import job
from harness.health import diagnosed, examined, health, host, impatient, repairs
from harness.waiting import eventually
from htcondor.asking import ad_of, job_id, native, pool_with, submit_outside

NATIVE = "allow_native_specification = true\n"


def test_a_job_that_no_slot_can_hold_is_named_with_its_numbers(pool, service_with):
    service = service_with(impatient("TooManyCpus", "TooMuchMemory"))
    wide, big = service.submit(job("true"), "--cpus", "3"), service.submit(job("true"), "--memory", "3G")
    assert "asks for 3 CPUs on one host" in diagnosed(service, wide, "TooManyCpus", stuck=True)
    assert "give a job at most 2 GiB" in diagnosed(service, big, "TooMuchMemory", stuck=True)
    outside, = submit_outside(pool, "request_memory = 64G")
    eventually(lambda: service.list("jobs", "--name", outside))
    assert "asks for 64 GiB" in diagnosed(service, outside.split(".")[0], "TooMuchMemory")


@pool_with(policy="SYSTEM_PERIODIC_HOLD = Forbidden =?= true")
def test_a_hold_for_a_fault_is_released_but_not_a_persons_or_a_policys(pool, service_with):
    service = service_with(NATIVE + impatient("HeldBySystem", "HeldByPolicy", mode="repair", cool_down="2s",
                                              attempts=30))
    faulty = service.submit(job("true", extensions=native("+Go = false", "requirements = MY.Go")))
    ruled_out = service.submit(job("sleep", "600", extensions=native("+Forbidden = true")))
    by_hand = service.submit(job("true"), "--cpus", "3")
    pool.run("condor_hold", job_id(service, by_hand))
    work = Path(ad_of(pool, service, faulty)["Iwd"])
    aside = work.rename(work.with_name("aside"))
    pool.run("condor_qedit", job_id(service, faulty), "Go", "true")
    assert str(work) in diagnosed(service, faulty, "HeldBySystem", stuck=True)
    aside.rename(work)
    assert service.finish(faulty)["Outcome"] == "Succeeded" and repairs(service, faulty)
    assert "SYSTEM_PERIODIC_HOLD" in diagnosed(service, ruled_out, "HeldByPolicy", stuck=True)
    diagnosed(service, by_hand, "Held")
    assert repairs(service, ruled_out) == repairs(service, by_hand) == []


def test_the_memory_guard_only_reports(pool, service_with, gate):
    service = service_with(impatient(mode="repair", memory_floor="2500MiB"))
    gate.enter(service, "--memory", "2G")
    finding, = eventually(lambda: health(service)["HostFinding"])
    assert finding["Diagnosis"] == "MemoryFloor" and "no safe way" in finding["Repair"]
    assert [host(service, finding["HostName"])[name] for name in ("State", "Occupancy")] == ["up", "full"]


def test_a_job_that_waits_for_a_slot_raises_no_alarm_but_an_idle_one_does(pool, service_with):
    service = service_with(impatient("TooManyCpus", "TooMuchMemory", "HostsOffline") + 'health.ages.NoCpuUse = "3s"')
    idle = service.submit(job("sleep", "600"), "--cpus", "2")
    service.reaches(idle, "Running")
    waiting = service.submit(job("true"), "--cpus", "2")
    service.reaches(waiting, "Queued")
    diagnosed(service, idle, "NoCpuUse", stuck=True)
    assert examined(service, 2)["Stuck"] == 1
