"""A real controller that is down, hangs, or has no room."""
import contextlib
import signal
import time

import pytest

from harness.documents import exact
from harness.gate import has_gone
from harness.soap import get
from harness.waiting import eventually
from slurm.probe import own_slurm

LISTS = ("hosts", "jobs", "queues", "reservations")


@contextlib.contextmanager
def down(slurm):
    controller = slurm.signal("slurmctld", signal.SIGTERM)
    try:
        eventually(lambda: has_gone(controller))
        yield
    finally:
        slurm.restart()


@contextlib.contextmanager
def hung(slurm):
    slurm.signal("slurmctld", signal.SIGSTOP)
    try:
        yield
    finally:
        slurm.signal("slurmctld", signal.SIGCONT)


def staleness(service):
    return {get(service, f"/v1/{kind}").json.get("Stale") for kind in LISTS}


def substates(service, *activities):
    return [service.status(each)["SubState"] for each in activities]


def is_empty(slurm):
    return slurm.run("squeue", "--noheader") == ""


def ride_out(outage, slurm, shims, service, new_gate, minutes=0):
    """Takes jobs in every state through an outage that lasts for several failed commands, and that many minutes."""
    gates = {name: new_gate() for name in ("running", "doomed", "queued", "late", "withdrawn")}
    running = gates["running"].enter(service, then="exit 3")
    doomed = gates["doomed"].enter(service)
    queued = service.submit(gates["queued"].job(then="exit 4", resources=exact("TotalCPUCount", slurm.slots)))
    service.reaches(queued, "Queued")
    eventually(lambda: staleness(service) == {False})

    with outage(slurm):
        end = time.monotonic() + 60 * minutes
        late = service.submit(gates["late"].job(then="exit 5"))
        withdrawn = service.submit(gates["withdrawn"].job())
        service.run("cancel", doomed, withdrawn)
        eventually(lambda: staleness(service) == {True}, patience=180)
        service.crash()  # the cancels and the new job must be on disk
        service.start()
        calls = shims.calls("squeue")
        while shims.calls("squeue") < calls + 4 or time.monotonic() < end:
            assert substates(service, running, doomed, queued) == ["Running", "Cancelling", "Queued"]
            assert service.status(late)["JobStatus"] == "Pending"
            assert time.monotonic() < end + 300, "the service has stopped asking"
            time.sleep(0.5)
        assert get(service, "/v1/jobs").json["Stale"] and get(service, "/healthz").status == 503

    for name in ("running", "queued", "late"):
        gates[name].open()
    assert [service.finish(each, 180).get("ExitCode") for each in (running, queued, late)] == [3, 4, 5]
    assert [service.finish(each)["Outcome"] for each in (doomed, withdrawn)] == ["Cancelled"] * 2
    eventually(lambda: is_empty(slurm) and gates["doomed"].is_deserted())
    assert {name: gate.arrivals for name, gate in gates.items()} == dict(
        running=1, doomed=1, queued=1, late=1, withdrawn=0)
    eventually(lambda: staleness(service) == {False} and get(service, "/healthz").status == 200)


@own_slurm(NODE_CPUS="2")
@pytest.mark.parametrize("outage", [down, hung])
def test_all_catches_up_after_an_outage(slurm, shims, start_on_slurm, new_gate, outage):
    ride_out(outage, slurm, shims, start_on_slurm('command_timeout = "1s"'), new_gate)


@own_slurm(SLURM_EXTRA_CONF="MaxJobCount=4\nMinJobAge=2")
def test_jobs_wait_in_the_service_while_slurms_queue_is_full(slurm, shims, start_on_slurm, gate):
    service = start_on_slurm('command_timeout = "2s"')
    fillers = [slurm.sbatch("--hold") for _ in range(3)]  # Slurm stops one short of MaxJobCount
    gate.open()
    activities = [service.submit(gate.job(then=f"exit {code}")) for code in range(3)]
    shims.await_calls("sbatch", 2)
    for job in map(service.status, activities):
        assert (job["JobStatus"], job.get("JobID")) == ("Pending", None)

    slurm.run("scancel", *fillers)
    assert [service.finish(each, 180).get("ExitCode") for each in activities] == [0, 1, 2]
    eventually(lambda: is_empty(slurm))
    assert gate.arrivals == 3
