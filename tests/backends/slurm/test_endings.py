"""The endings that only Slurm can cause; the contract suite has the others."""
import os
import signal

import pytest

from harness.documents import job, reservation
from harness.gate import Gate
from harness.records import ending, members, now, record
from harness.waiting import eventually
from slurm.probe import own_slurm

FORGETFUL = "MinJobAge=2"


def test_a_job_cancelled_from_outside(slurm, service, gate):
    activity = gate.enter(service)
    slurm.run("scancel", service.status(activity)["JobID"])
    ended = service.finish(activity)
    assert members(ended, "Outcome", "NativeState") == ("Cancelled", "CANCELLED") and "outside" in ended["Reason"]


def test_a_job_whose_wrapper_is_killed_has_slurms_signal(service, gate, folder):
    activity = gate.enter(service, before=f"echo $PPID >{folder}/wrapper")
    os.kill(int((folder / "wrapper").read_text()), signal.SIGKILL)
    assert members(service.finish(activity), "Outcome", "Signal") == ("Failed", 9)


def test_a_job_that_slurm_cannot_launch(slurm, service_with):
    service = service_with("allow_native_specification = true")
    activity = service.submit(job("true", extensions="<x:NativeSpecification>--hold</x:NativeSpecification>"))
    service.reaches(activity, "Held")
    os.mkdir(slurm.understood(service, activity)["StdOut"])
    service.run("release", activity)
    ended = service.finish(activity)
    assert ending(ended) == ("Failed", "Failed", None) and "could not launch" in ended["Reason"]


@own_slurm(NODE_CPUS="1")
def test_a_node_that_is_set_down_fails_its_job_unless_that_is_rerunnable(slurm, service, folder):
    once, again = Gate(folder), Gate(folder)
    failing, rerun = once.enter(service), again.enter(service, "--rerunnable")
    slurm.set_node("n[1-2]", "DOWN")
    assert service.finish(failing)["Outcome"] == "NodeFailed"
    job_id = service.reaches(rerun, "Queued")["JobID"]
    again.open()
    slurm.run("scontrol", "update", "NodeName=n[1-2]", "State=RESUME", check=False)  # they may be back already
    slurm.run("scontrol", "update", f"JobId={job_id}", "StartTime=now")
    assert ending(service.finish(rerun, 180)) == ("Finished", "Succeeded", 0)
    assert (once.arrivals, again.arrivals) == (1, 2)


@pytest.mark.slow
@own_slurm(SLURMD_TIMEOUT="10")
def test_a_node_that_dies(slurm, service, gate):
    activity = gate.enter(service)
    node, = service.status(activity)["ExecutionHosts"]
    slurm.signal(f"slurmd-{node}", signal.SIGKILL)
    eventually(lambda: record(service, "hosts", node)["State"] == "down")
    assert ending(service.finish(activity, 120)) == ("Failed", "NodeFailed", None)
    gate.open()
    slurm.restart()
    eventually(gate.is_deserted)


@pytest.mark.slow
def test_a_job_that_outlasts_its_reservation(service, gate):
    name = service.reserve(reservation(1, now(), duration=20))
    assert service.finish(gate.enter(service, "--reservation", name), 120)["Outcome"] == "TimedOut"


def ends_unseen(slurm, service, folder):
    """Three jobs end, and Slurm forgets them, while the service is down: by exit 3, scancel, and SIGKILL."""
    exiting, staying = Gate(folder), Gate(folder)
    # Slurm signals the wrapper last, so the program lingers until then.
    lingering = {"before": "trap 'trap \"\" TERM; sleep 0.5; exit 1' TERM", "then": "while :; do sleep 0.1; done"}
    activities = [exiting.enter(service, then="exit 3"), staying.enter(service, **lingering),
                  staying.enter(service, before=f"echo $PPID >{folder}/wrapper")]
    ids = [service.status(each)["JobID"] for each in activities]
    service.stop()
    exiting.open()
    slurm.run("scancel", ids[1])
    os.kill(int((folder / "wrapper").read_text()), signal.SIGKILL)
    eventually(lambda: not any(map(slurm.knows, ids)), 120)
    service.start()
    return [service.finish(each) for each in activities]


@own_slurm(SLURM_EXTRA_CONF=FORGETFUL)
def test_without_accounting_a_forgotten_job_is_judged_by_its_wrapper(slurm, service, folder):
    exited, cancelled, killed = ends_unseen(slurm, service, folder)
    assert ending(exited) == ("Failed", "Failed", 3)
    assert (cancelled["Outcome"], killed["Outcome"]) == ("Cancelled", "Lost")


@pytest.mark.slow
@own_slurm(SLURM_EXTRA_CONF=FORGETFUL, SLURM_ACCOUNTING="yes")
def test_accounting_tells_how_a_forgotten_job_ended(slurm, service, folder):
    exited, cancelled, killed = ends_unseen(slurm, service, folder)
    assert members(exited, "Outcome", "ExitCode", "NativeState") == ("Failed", 3, "FAILED")
    assert members(cancelled, "Outcome", "NativeState") == ("Cancelled", "CANCELLED")
    assert members(killed, "Outcome", "Signal") == ("Failed", 9)
