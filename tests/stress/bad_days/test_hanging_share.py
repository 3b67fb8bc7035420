"""Calls to the share that do not return."""
import shutil

from bad_days.asking import healthz, on, outcomes, unwell, waits_for, well
from harness.documents import job
from harness.gate import Gate
from harness.health import why
from harness.places import ACCOUNT
from harness.sweeps import numbered
from harness.waiting import eventually


def test_one_hung_folder_holds_up_no_other_job_and_no_restart(personal, share, folder):
    service = personal("local.cpus = 4")
    struck_gate, cancelled_gate, ending_gate = (Gate(folder) for _ in range(3))
    struck, cancelled, ending = (each.enter(service) for each in (struck_gate, cancelled_gate, ending_gate))
    share.fail(hangs=True, under=f"{struck}/", service_only=True)
    struck_gate.open()
    eventually(struck_gate.is_deserted)

    service.run("cancel", cancelled)
    ending_gate.open()
    assert outcomes(service, cancelled, ending, service.submit(job("true"))) == ["Cancelled", "Succeeded", "Succeeded"]
    waits_for(service, struck, "its folder cannot be read")
    assert why(service, struck)["Diagnosis"] == "SiteOutage"
    unwell(service, "jobs_dir")
    assert b"scheduler" not in healthz(service).content

    service.stop()
    service.start()
    assert outcomes(service, service.submit(job("true"))) == ["Succeeded"]
    share.mend()
    assert outcomes(service, struck) == ["Succeeded"]
    well(service)


def test_with_the_whole_share_hung_a_cancel_works_and_the_service_stops(personal, share, gate):
    service = personal()
    activity = gate.enter(service)
    share.fail(hangs=True, service_only=True)
    waiting = service.submit(job("true"))
    service.run("cancel", activity)
    eventually(gate.is_deserted)
    unwell(service, "share")
    assert b"scheduler" not in healthz(service).content

    service.stop()
    assert "is cut off" not in service.log
    service.start()
    share.mend()
    assert outcomes(service, activity, waiting) == ["Cancelled", "Succeeded"]


@on("slurm")
def test_a_sweeps_hung_folders_leave_workers_for_other_jobs(personal, share, slurm):
    service = personal()
    sweep = service.submit(numbered(job("sleep", "600"), 100))
    service.reaches(f"{sweep}_100", "Queued")
    for member in range(1, 101):
        (made := share.backing / ACCOUNT.pw_name / f"{sweep}_{member}").mkdir(exist_ok=True)  # a few are running
        shutil.chown(made, ACCOUNT.pw_name)
    share.fail(hangs=True, under=f"{sweep}_[0-9]+/", service_only=True)
    slurm.run("scancel", service.status(f"{sweep}_100")["JobID"].partition("_")[0])
    for member in (1, 100):
        waits_for(service, f"{sweep}_{member}", "its file system hangs")
    assert outcomes(service, service.submit(job("true"))) == ["Succeeded"]
