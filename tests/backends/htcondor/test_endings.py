"""The endings that only HTCondor can bring about. The contract suite has the rest."""
import os
import signal
import subprocess
from pathlib import Path

import pytest

from harness.documents import exact, job, script
from harness.records import ending, members
from harness.waiting import PATIENCE, eventually
from htcondor.asking import NO_MACHINE_SUITS, ad_of, job_id, native, pool_with

RERUNNABLE = "<x:Rerunnable>true</x:Rerunnable>"


def has_left(pool):
    return pool.ads("condor_q") == []


def child_named(name, parent):
    return int(subprocess.check_output(["pgrep", "--parent", str(parent), "--exact", name]))


def test_a_hold_for_the_time_limit_is_a_time_out_and_the_job_is_removed(pool, service, gate):
    ended = service.finish(service.submit(gate.job(posix="<p:WallTimeLimit>2</p:WallTimeLimit>")))
    assert members(ended, "Outcome", "NativeState") == ("TimedOut", "Held")
    assert "allowed job duration" in ended["Reason"]
    eventually(lambda: has_left(pool) and gate.is_deserted())


@pytest.mark.parametrize("cpu_time, megabytes, outcome, reason", [
    (1, 900, "TimedOut", "CPU time limit of 1s"), (900, 20, "OutOfMemory", "MemoryLimit of 20 MiB")])
def test_a_job_that_uses_too_much_is_stopped(pool, service, cpu_time, megabytes, outcome, reason):
    ended = service.finish(service.submit(job(
        "/usr/bin/python3", "-c", "import time\nkept = b'x' * 50_000_000\nwhile time.process_time() < 3: pass\n"
        "time.sleep(600)", posix=f"<p:MemoryLimit>{megabytes << 20}</p:MemoryLimit>",
        resources=exact("TotalCPUTime", cpu_time))))
    assert ended["Outcome"] == outcome and reason in ended["Reason"]
    eventually(lambda: has_left(pool))


def test_removal_from_outside_is_a_cancellation(pool, service, gate):
    running = gate.enter(service)
    waiting = service.submit(job("true", extensions=NO_MACHINE_SUITS))
    pool.run("condor_rm", job_id(service, running), job_id(service, waiting))
    for activity in (running, waiting):
        ended = service.finish(activity)
        assert members(ended, "Outcome", "NativeState") == ("Cancelled", "Removed") and "outside" in ended["Reason"]


def test_a_killed_wrapper_is_judged_by_the_history(service):
    ended = service.finish(service.submit(script("kill -KILL $PPID")))
    assert members(ended, "Outcome", "Signal", "NativeState") == ("Failed", 9, "Completed")


def test_an_evicted_job_runs_again_only_if_it_is_rerunnable(pool, service, gate):
    once, again = gate.enter(service), gate.enter(service, extensions=RERUNNABLE)
    pool.run("condor_vacate_job", job_id(service, once), job_id(service, again))
    ended = service.finish(once)
    assert ended["Outcome"] == "NodeFailed" and "not Rerunnable" in ended["Reason"]
    eventually(lambda: gate.arrivals == 3)
    gate.open()
    assert ending(service.finish(again)) == ("Finished", "Succeeded", 0)
    eventually(lambda: has_left(pool))
    assert gate.arrivals == 3


def test_a_failed_launch_is_a_hold_with_its_reason_and_can_be_released(pool, service):
    activity = service.submit(script("echo ran", extensions=native("+Go = false", "requirements = MY.Go")))
    work = Path(ad_of(pool, service, activity)["Iwd"])
    aside = work.rename(work.with_name("aside"))
    pool.run("condor_qedit", job_id(service, activity), "Go", "true")
    held = service.reaches(activity, "Held")
    assert str(work) in held["Reason"] and held["JobStatus"] == "Pending"
    aside.rename(work)
    service.run("release", activity)
    assert service.finish(activity)["Outcome"] == "Succeeded"


@pool_with(forgetful="HISTORY =")
def test_a_forgotten_job_is_judged_by_its_record_or_else_is_lost(pool, service, gate):
    ran = gate.enter(service, then="exit 3")
    never_ran = service.submit(job("true", extensions=NO_MACHINE_SUITS))
    removed = job_id(service, never_ran)
    service.stop()
    gate.open()
    pool.run("condor_rm", removed)
    eventually(lambda: has_left(pool))
    service.start()
    assert ending(service.finish(ran)) == ("Failed", "Failed", 3)
    assert ending(service.finish(never_ran)) == ("Failed", "Lost", None)


@pytest.mark.slow
@pool_with(mortal="MASTER_BACKOFF_CONSTANT = 3600\nJOB_DEFAULT_LEASE_DURATION = 20\nCLASSAD_LIFETIME = 10\n"
                  "ABSENT_REQUIREMENTS = true\nCOLLECTOR_PERSISTENT_AD_LOG = $(SPOOL)/absent")
def test_a_job_on_a_dead_machine_has_failed_with_it(pool, service, gate):
    activity = gate.enter(service)
    master = int((pool.folder / "cluster/run/master.pid").read_text())
    startd = child_named("condor_startd", master)
    starter = child_named("condor_starter", startd)
    os.kill(startd, signal.SIGSTOP)
    for pid in (starter, startd):  # the master then kills what they had started
        os.kill(pid, signal.SIGKILL)
    assert members(service.finish(activity, 2 * PATIENCE), "Outcome", "ExitCode") == ("NodeFailed", None)
    eventually(lambda: [host.get("NativeState") for host in service.list("hosts", "--state", "down")] == ["Absent"])


@pool_with(policy="use POLICY : Hold_If_Memory_Exceeded\nPOLLING_INTERVAL = 1")
def test_a_job_that_its_machine_holds_for_its_memory_has_run_out_of_it(pool, service):
    activity = service.submit(job("/usr/bin/python3", "-c", "import time; a = b'x' * (300 << 20); time.sleep(600)"),
                              "--memory", "100M", "--cpus", "2")
    ended = service.finish(activity)
    assert ended["Outcome"] == "OutOfMemory" and "memory" in ended["Reason"].lower()
    eventually(lambda: not pool.ads("condor_q"))
