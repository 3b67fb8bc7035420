"""Commands that fail, hang, talk nonsense, or are not PBS's."""
import json
import subprocess

import pytest

from harness.documents import script
from harness.places import AS_ACCOUNT
from harness.records import printed_by
from harness.waiting import eventually


def replace_command(folder, name, lines):
    (folder / name).write_text(f"#!/bin/sh\n{lines}\n")
    (folder / name).chmod(0o755)


@pytest.fixture
def check(pbs, programs, folder):
    """Runs gridgated --check with the commands in these folders."""
    def run(*folders):
        return subprocess.run([programs / "gridgated", "--backend", "pbs", "--check", "--state-dir", folder],
                              env={"PATH": ":".join(map(str, folders))}, capture_output=True, text=True, **AS_ACCOUNT)
    return run


def test_check_passes_on_pbs(pbs, check):
    result = check(pbs.bin)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("answer", ["echo 'Version: 6.1.3'; echo 'Commit: 0a1b'", "echo 'version: 2.3.7' >&2"])
def test_check_says_so_when_it_meets_torque(check, folder, answer):
    replace_command(folder, "qstat", answer)
    result = check(folder)
    assert result.returncode == 1 and "FAILED  backend: these commands are Torque's" in result.stdout


def test_check_notices_the_qstat_of_another_scheduler_or_none(pbs, check, folder):
    assert "there is no qsub or qdel" in check(folder).stdout
    replace_command(folder, "qstat", "echo 'SGE 8.1.9' >&2; exit 1")
    assert "does not seem to be PBS's" in check(folder, pbs.bin).stdout


def test_check_does_not_believe_a_pbs_rstat_that_fails_with_status_0(pbs, check, folder):
    replace_command(folder, "pbs_rstat", "echo 'pbs_rstat: Unauthorized Request' >&2")
    assert "FAILED  reservations" in check(folder, pbs.bin).stdout


@pytest.mark.parametrize("mode", ["down", "effect_then_garbage", pytest.param("hang", marks=pytest.mark.slow),
                                  pytest.param("effect_then_hang", marks=pytest.mark.slow)])
def test_a_submission_that_goes_wrong_runs_the_job_once(pbs, service_with, folder, mode):
    service = service_with('command_timeout = "3s"')
    pbs.fault("qsub", mode)
    printed_by(service, script(f"echo ran >>{folder}/runs"))
    assert (folder / "runs").read_text() == "ran\n" and len(pbs.jobs()) == 1


@pytest.mark.slow
def test_a_hooks_refusal_ends_the_job_but_a_full_queue_does_not(pbs, service):
    pbs.fault("qsub", "filter_rejects")
    ended = service.finish(service.submit(script("true")))
    assert ended["Outcome"] == "Refused" and "no allocation left" in ended["Reason"]

    pbs.configure(max_queued=0)
    activity = service.submit(script("true"))
    eventually(lambda: "per-user limit" in service.status(activity).get("Reason", ""))
    pbs.configure(max_queued=None)
    assert service.finish(activity)["Outcome"] == "Succeeded"


@pytest.mark.parametrize("mode", ["down", "effect_then_garbage"])
def test_a_failed_listing_is_not_an_empty_queue(pbs, service, gate, mode):
    activity = gate.enter(service)
    pbs.fault("qstat", mode, times=None)
    eventually(lambda: json.loads(service.run("jobs", "--json").stdout)["Stale"])
    assert service.status(activity)["SubState"] == "Running"
    pbs.fault("qstat", None)
    gate.open()
    assert service.finish(activity)["Outcome"] == "Succeeded"


def test_an_unknown_queue_is_left_to_the_scheduler_while_no_fresh_list_comes(pbs, service):
    pbs.fault("pbsnodes", "hang")
    eventually(lambda: any(call.fault for call in pbs.calls("pbsnodes")))
    ended = service.finish(service.submit(script("true"), "--queue", "nowhere"))
    assert ended["Outcome"] == "Refused" and "Unknown queue" in ended["Reason"]
