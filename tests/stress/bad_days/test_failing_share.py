"""The whole share fails for a while, under a service in personal mode."""
import errno
import os

import pytest

from bad_days.asking import on, outcomes, unwell, waits_for, well
from harness import soap
from harness.documents import job, script
from harness.health import diagnosed, events, why
from harness.waiting import eventually
from staging.jobs import stage, staged

FAULTS = {
    "read-only": ({"errno": errno.EROFS, "writes_only": True}, os.strerror(errno.EROFS)),
    "full": ({"errno": errno.ENOSPC, "writes_only": True}, os.strerror(errno.ENOSPC)),
    "stale": ({"errno": errno.ESTALE}, os.strerror(errno.ESTALE)),
    "denied": ({"errno": errno.EACCES}, "jobs"),
    "unmounted": ({"is_empty": True}, "does not seem to be mounted"),
}


@on("local")
@pytest.mark.parametrize("fault, words", FAULTS.values(), ids=FAULTS)
def test_waiting_jobs_outlast_it(personal, share, gate, folder, fault, words):
    service = personal("local.cpus = 1")
    running = gate.enter(service)
    queued = service.submit(script(f"echo queued >>{folder}/runs"))
    service.reaches(queued, "Queued")
    share.fail(service_only=True, **fault)
    accepted = service.submit(script(f"echo accepted >>{folder}/runs"))
    gate.open()

    for activity in (accepted, queued):
        waits_for(service, activity, words)
        assert words in diagnosed(service, activity, "SiteOutage")
    unwell(service, "jobs_dir")
    assert 'gridgate_deferrals{scope="account"} 1' in soap.get(service, "/metrics").content.decode()
    share.mend()
    assert outcomes(service, running, queued, accepted) == ["Succeeded"] * 3
    assert sorted((folder / "runs").read_text().split()) == ["accepted", "queued"]
    assert len(events(service, accepted)) < 8
    well(service)


def test_jobs_that_end_while_the_mount_point_is_empty_are_not_lost(personal, share, gate, folder):
    service = personal()
    sender = gate.enter(service, then="echo result >out", extensions=stage("out", target=f"file://{folder}/out"))
    failer = gate.enter(service, then="exit 3")
    share.fail(is_empty=True, service_only=True)
    gate.open()
    for activity in (sender, failer):
        waits_for(service, activity, "does not seem to be mounted")
    unwell(service, "share")
    service.stop()
    service.start()
    unwell(service, "share")
    assert why(service, sender)["Diagnosis"] == "SiteOutage"

    share.mend()
    assert outcomes(service, sender, failer) == ["Succeeded", "Failed"]
    assert (folder / "out").read_text() == "result\n"


@on("slurm")
def test_the_schedulers_word_counts_if_the_folder_stays_away(personal, share, gate):
    service = personal()
    service.stop()
    service.config = service.config.replace('record_grace = "2s"', 'record_grace = "300ms"')
    activity = gate.enter(service.start(), then="exit 3")
    share.fail(errno=errno.ESTALE, service_only=True)
    gate.open()
    ended = service.finish(activity)
    assert (ended["Outcome"], ended["ExitCode"]) == ("Failed", 3)


@on("slurm")
def test_a_job_that_its_node_cannot_launch_is_submitted_again(personal, share, slurm, folder):
    service = personal()
    slurm.run("scontrol", "update", "PartitionName=batch", "State=DOWN")
    try:
        activity = service.submit(script(f"echo ran >>{folder}/runs"))
        first = service.reaches(activity, "Queued")["JobID"]
        share.fail(errno=errno.EROFS, writes_only=True, under=activity)
    finally:
        slurm.run("scontrol", "update", "PartitionName=batch", "State=UP")
    eventually(lambda: any("could not start it" in each for each in events(service, activity)))
    share.mend()
    ended = service.finish(activity)
    assert ended["Outcome"] == "Succeeded" and ended["JobID"] != first
    assert (folder / "runs").read_text() == "ran\n"


@on("local")
def test_staging_uses_up_no_attempts_on_it(personal, share, folder):
    service = personal("staging.attempts = 1")
    service.finish(service.submit(job("true")))
    (folder / "in").write_text("input")
    share.fail(errno=errno.EDQUOT, writes_only=True)
    activity = service.submit(staged("cat in", stage("in", source=f"file://{folder}/in")))
    waits_for(service, activity, os.strerror(errno.EDQUOT))
    share.mend()
    assert outcomes(service, activity) == ["Succeeded"] and service.output(activity) == "input"


@on("local")
def test_a_fault_that_never_passes_ends_the_jobs_as_not_run(personal, share):
    service = personal('give_up_after = "2s"')
    share.fail(errno=errno.EROFS, writes_only=True)
    for activity in [service.submit(job("true")) for _ in range(3)]:
        ended = service.finish(activity)
        assert ended["Outcome"] == "NotRun" and "give_up_after" in ended["Reason"], ended


@on("local")
def test_a_folder_that_cannot_be_removed_keeps_no_job_and_goes_later(personal, share, gate):
    service = personal('retention = "1s"')
    activity = gate.enter(service)
    share.fail(errno=errno.EIO, writes_only=True, service_only=True)
    gate.open()
    eventually(lambda: activity not in soap.activities(service))
    assert any(share.backing.glob(f"*/{activity}"))
    share.mend()
    eventually(lambda: not any(share.backing.glob(f"*/{activity}")))
    assert service.log.count("left for later") == 1
