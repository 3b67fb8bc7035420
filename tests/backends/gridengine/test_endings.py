"""The endings that the contract suite cannot bring about."""
import pytest

from harness.documents import exact, job, script
from harness.records import ending, members
from harness.waiting import eventually

TOO_BIG = exact("TotalCPUCount", 100)


def test_qdel_of_a_running_job_is_a_cancellation(cell, service, gate):
    activity = gate.enter(service)
    cell.run("qdel", service.status(activity)["JobID"])
    ended = service.finish(activity)
    assert ended["Outcome"] == "Cancelled" and "outside" in ended["Reason"]


def test_qdel_of_a_waiting_job_is_a_cancellation_though_accounting_has_no_record(cell, service):
    activity = service.submit(job("true", resources=TOO_BIG))
    number = service.reaches(activity, "Queued")["JobID"]
    cell.run("qdel", number)
    assert ending(service.finish(activity)) == ("Cancelled", "Cancelled", None)
    assert cell.run("qacct", "-j", number, check=False).count("jobnumber") == 0


def test_the_cpu_time_limit_is_not_taken_for_the_wall_time(service):
    # In children, so that the kernel's limit on each process cannot end the job first.
    busy = "for n in 1 2 3; do while :; do :; done & done; sleep 600"
    ended = service.finish(service.submit(script(busy, resources=exact("TotalCPUTime", 1)), "--time", "5m"))
    assert ended["Outcome"] == "TimedOut" and "CPU time" in ended["Reason"]


def test_an_ending_waits_for_accounting_that_lags(cell, service, gate):
    accounting = cell.folder / "cluster/default/common/accounting"
    accounting.touch()
    accounting.chmod(0o600)
    cell.changes.callback(accounting.chmod, 0o644)
    activities = [service.submit(gate.job(), "--time", "1s") for _ in range(2)]
    eventually(lambda: gate.arrivals == 2 and not cell.run("qstat", "-u", "*"))
    service.finish(service.submit(job("true")))
    assert all(service.status(each)["SubState"] != "Ended" for each in activities)
    accounting.chmod(0o644)
    assert [service.finish(each)["Outcome"] for each in activities] == ["TimedOut"] * 2


def test_a_job_that_grid_engine_has_forgotten_is_judged_by_its_own_record_or_is_lost(cell, service_with, gate):
    service = service_with('record_grace = "1s"')
    ran = gate.enter(service, then="exit 100")
    deleted = service.submit(job("true", resources=TOO_BIG))
    number = service.reaches(deleted, "Queued")["JobID"]
    service.stop()
    gate.open()
    cell.run("qdel", number)
    eventually(lambda: not cell.run("qstat", "-u", "*"))
    cell.kill("sge_qmaster")
    (cell.folder / "cluster/default/common/accounting").unlink(missing_ok=True)
    cell.restart()
    service.start()
    assert ending(service.finish(ran)) == ("Failed", "Failed", 100)
    assert ending(service.finish(deleted)) == ("Failed", "Lost", None)


@pytest.mark.parametrize("flags, outcome, runs", [([], "NodeFailed", 1), (["--rerunnable"], "Succeeded", 2)])
def test_a_job_that_is_rescheduled_runs_again_only_if_it_may(cell, service, gate, flags, outcome, runs):
    activity = gate.enter(service, *flags)
    cell.run("qmod", "-f", "-rj", service.status(activity)["JobID"])
    if flags:
        eventually(lambda: gate.arrivals == 2)
        gate.open()
    assert (service.finish(activity)["Outcome"], gate.arrivals) == (outcome, runs)


def test_a_job_on_a_host_that_crashed_is_a_node_failure(cell, service, gate):
    activity = gate.enter(service)
    cell.crash_host_of(service.status(activity)["JobID"])
    cell.restart()
    assert members(service.finish(activity), "Outcome", "ExitCode") == ("NodeFailed", None)
