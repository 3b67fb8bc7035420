"""What a poll costs, and what happens when the controller does not answer."""
import json
import shutil
import signal
from collections import Counter

from harness.gate import has_gone
from harness.waiting import eventually
from slurm.probe import own_slurm

OUTAGE = own_slurm(SLURM_EXTRA_CONF="MessageTimeout=3")


def is_stale(service):
    return json.loads(service.run("jobs", "--json").stdout)["Stale"]


def test_the_commands_of_a_poll_do_not_depend_on_the_jobs(slurm, service_with, gate, folder):
    calls = folder / "calls"
    for name in ("squeue", "sinfo", "scontrol", "sacct"):
        (folder / name).write_text(f'#!/bin/sh\necho {name} "$@" >>{calls}\nexec {shutil.which(name)} "$@"\n')
        (folder / name).chmod(0o755)
    service = service_with(f'bin_dir = "{folder}"')
    slurm.sbatch("--hold", "--array=1-200")
    for activity in [service.submit(gate.job()) for _ in range(4)]:
        service.reaches(activity, "Running")
    calls.write_text("")
    eventually(lambda: calls.read_text().count("sinfo") >= 4)
    counts = Counter(line.partition(" --Format")[0] for line in calls.read_text().splitlines())
    assert counts.keys() == {"squeue --all --array --states=all", "sinfo --all --Node", *(
        f"scontrol --all --oneliner show {entity}" for entity in ("node", "partition", "reservation"))}
    assert max(counts.values()) < 40  # far from one for each job in each poll


@OUTAGE
def test_a_controller_that_is_down_loses_no_job(slurm, service, gate):
    running = gate.enter(service, then="exit 3")
    controller = slurm.signal("slurmctld", signal.SIGTERM)
    eventually(lambda: has_gone(controller) and is_stale(service))
    later = service.submit(gate.job())
    eventually(lambda: "Unable to contact" in service.status(later).get("Reason", ""))
    assert service.status(running)["SubState"] == "Running"
    slurm.restart()
    gate.open()
    assert [service.finish(each)["ExitCode"] for each in (running, later)] == [3, 0]
    assert gate.arrivals == 2


@OUTAGE
def test_a_submission_that_times_out_runs_once(slurm, service, gate):
    gate.open()
    slurm.signal("slurmctld", signal.SIGSTOP)
    try:
        activity = service.submit(gate.job())
        eventually(lambda: "timed out" in service.status(activity).get("Reason", ""))
    finally:
        slurm.signal("slurmctld", signal.SIGCONT)
    assert service.finish(activity)["Outcome"] == "Succeeded"
    eventually(lambda: slurm.run("squeue", "--noheader") == "")
    assert gate.arrivals == 1
